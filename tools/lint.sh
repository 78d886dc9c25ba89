#!/bin/sh
# Checks the format and the lint of all code. `make lint` sets up what it needs.
set -eu
cd "$(dirname "$0")/.."
git ls-files '*.c' '*.h' '*.cpp' | xargs clang-format --dry-run --Werror
# Each vectorised header is checked once, in its widest build. tools/r.sh checks R's glue.
python -c 'import json; print(*{e["file"] for e in json.load(open("build/release/compile_commands.json"))}, sep="\n")' |
    grep -v '_baseline\.c$\|_avx2\.c$' | sort |
    xargs -P "$(getconf _NPROCESSORS_ONLN)" -n 1 clang-tidy --quiet -p build/release >build/tidy.log 2>&1 ||
    { grep -v 'warnings\? generated' build/tidy.log && exit 1; }
ruff format --check
ruff check
mypy
# Debian 12 has no actionlint. It checks the workflows' scripts with shellcheck.
if ! command -v actionlint >/dev/null; then
    [ -x build/actionlint/bin/actionlint ] ||
        micromamba create -q -y -p "$PWD/build/actionlint" -c conda-forge actionlint shellcheck
    PATH=$PATH:$PWD/build/actionlint/bin
fi
actionlint
tools/r.sh lint
