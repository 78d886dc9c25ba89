#!/bin/sh
# Builds, tests and lints the R package, keeping all that it installs under build/.
# Usage: tools/r.sh install|test|check|lint
set -eu
cd "$(dirname "$0")/.."
build=$PWD/build
export R_LIBS="$build/r-library${R_LIBS:+:$R_LIBS}"
# R runs make itself, and should not inherit the flags of a make that runs this.
MAKEFLAGS="-s -j$(getconf _NPROCESSORS_ONLN)"
export MAKEFLAGS

install() {
    mkdir -p "$build/r-library"
    R CMD INSTALL --library="$build/r-library" r >"$build/r-install.log" 2>&1 ||
        { cat "$build/r-install.log" && exit 1; }
}

# As CRAN would, and then from a git URL, both outside the checkout.
check() {
    tools/setup.sh test cran
    root=$PWD
    rm -rf "$build/r-check" && mkdir -p "$build/r-check/library" && cd "$build/r-check"
    # An empty repository stands in for CRAN, which the check would otherwise consult.
    mkdir -p cran/src/contrib && : >cran/src/contrib/PACKAGES
    echo "options(repos = c(CRAN = 'file://$PWD/cran'))" >profile
    export R_PROFILE_USER="$PWD/profile" R_CRAN_WEB="file://$PWD/cran" R_CRAN_SRC="file://$PWD/cran"
    R CMD build "$root/r"
    _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false \
        R CMD check --as-cran --no-manual nearfit_*.tar.gz
    if grep -q '^Status:.*WARNING' nearfit.Rcheck/00check.log; then exit 1; fi
    R_LIBS=$PWD/library Rscript -e 'url <- paste0("file://", commandArgs(TRUE))
        remotes::install_git(url, "r", git = "external", dependencies = FALSE, lib = "library")
        print(nearfit::nearfit(dist ~ speed, cars))' "$root"
}

# Debian 12 lacks these, so they come from conda-forge with an R of their own, or else from CRAN.
# Sets `rscript` to an R that has the named ones.
find_r_with() {
    rscript=Rscript
    absent='commandArgs(TRUE)[!vapply(commandArgs(TRUE), requireNamespace, NA, quietly = TRUE)]'
    Rscript -e "quit(status = length($absent))" "$@" && return
    if command -v micromamba >/dev/null; then
        rscript=$build/conda-r/bin/Rscript
        [ -x "$rscript" ] || micromamba create -q -y -p "$build/conda-r" -c conda-forge \
            r-lintr r-modelsummary r-marginaleffects r-testthat r-ggplot2
        unset R_LIBS
    else
        mkdir -p "$build/r-library"
        Rscript -e "install.packages($absent, .libPaths()[1], 'https://cloud.r-project.org')" "$@"
    fi
}

# With an Rscript, and the files whose names match a pattern.
run_tests() {
    NOT_CRAN=true "$1" -e 'testthat::test_dir("r/tests/testthat", commandArgs(TRUE),
        package = "nearfit", load_package = "installed", reporter = "check")' "$2"
}

test_all() {
    install
    run_tests Rscript .
    find_r_with modelsummary marginaleffects
    # A later R loads the same build, and has a later ggplot2 to try the pictures with.
    export R_LIBS="${R_LIBS:-$build/r-library}"
    run_tests "$rscript" 'tables|methods'
}

lint() {
    find_r_with lintr
    git ls-files -z -co --exclude-standard '*.R' '*.Rmd' | xargs -0 "$rscript" tools/lint.R
    clang-tidy --quiet r/src/*.c -- -Iinclude -isystem "$(Rscript -e 'cat(R.home("include"))')"
}

case ${1:-} in
install | check | lint) "$1" ;;
test) test_all ;;
*) echo "Usage: tools/r.sh install|test|check|lint" >&2 && exit 2 ;;
esac
