#!/bin/sh
# Installs the Debian packages that the named parts need, if any are missing.
# With --explain, after a build has failed, it only says what to install, and fails too.
# Usage: tools/setup.sh [--explain] command|plots|build|test|cran|lint|deb|aarch64|windows|bench ...
set -eu

packages_for() {
    case $1 in
    command) echo gcc g++ libc6-dev cmake ninja-build pkg-config zlib1g-dev libfast-float-dev \
        libjansson-dev libglib2.0-dev libreadstat-dev ;;
    plots) echo libcairo2-dev libpango1.0-dev fonts-dejavu-core ;;
    build) packages_for command && packages_for plots && echo libcmocka-dev ;;
    test) echo python3-dev python3-venv git r-base-dev r-cran-testthat r-cran-ggplot2 r-cran-broom r-cran-cardata \
        r-cran-mass r-cran-haven r-cran-data.table r-cran-bit64 r-cran-survival unzip xz-utils \
        bzip2 ;;
    cran) echo r-cran-knitr r-cran-rmarkdown r-cran-remotes pandoc qpdf ;;
    lint) echo clang clang-format clang-tidy libclang-rt-dev ;;
    deb) echo dpkg-dev file ;;
    aarch64) echo gcc-aarch64-linux-gnu libc6-dev-arm64-cross libcmocka-dev:arm64 qemu-user ;;
    windows) echo gcc-mingw-w64-x86-64-posix wine wine64 dpkg-dev python3-venv unzip ;;
    bench) echo time r-cran-kernsmooth r-cran-mgcv r-cran-locfit r-cran-quantreg \
        r-cran-data.table r-cran-nlme r-cran-cardata r-cran-rpart r-cran-lattice r-cran-forecast ;;
    *) echo "tools/setup.sh: no part is called $1" >&2 && exit 2 ;;
    esac
}

status=0
if [ "${1:-}" = --explain ]; then
    status=1
    shift
fi

if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed for you. What is needed, by Debian's names:"
    for part in "$@"; do packages_for "$part"; done
    exit $status
fi

missing=
for part in "$@"; do
    wanted=$(packages_for "$part")
    for package in $wanted; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
done
[ -n "$missing" ] || exit $status

if [ $status = 1 ]; then
    echo "Some packages are missing. Install them with: sudo apt-get install$missing" >&2
    exit 1
fi

echo "Installing the missing Debian packages:$missing"
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
