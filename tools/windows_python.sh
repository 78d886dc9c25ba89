#!/usr/bin/env bash
# Cross-builds the wheel for Windows, and runs the package's tests on Windows's Python under Wine.
# Needs Debian and micromamba. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
tools/setup.sh command windows
tools/venv.sh test
. tools/ucrt_gcc.sh
host=build/venv/bin/python
version=$($host -c 'import sys; print(*sys.version_info[:2], sep=".")')
python=$PWD/build/windows-python
packages=$python/Lib/site-packages
[ -f "$python/python.exe" ] ||
    micromamba create -q -y -p "$python" --platform win-64 -c conda-forge "python=$version"
[ -d "$packages/numpy" ] ||
    $host -m pip install --quiet --platform win_amd64 --only-binary :all: --target "$packages" \
        cftime colorama matplotlib mpmath numpy pandas psutil pyarrow pytest scikit-learn \
        scipy statsmodels tzdata

rm -rf build/windows-wheel/dist "$packages"/nearfit*
define=-Ccmake.define
_PYTHON_HOST_PLATFORM=win_amd64 CC=$ucrt-gcc $host -m pip wheel --quiet --no-deps \
    --no-build-isolation -w build/windows-wheel/dist -Cbuild-dir=build/windows-wheel \
    $define.CMAKE_SYSTEM_NAME=Windows $define.Python_INCLUDE_DIR="$python/include" \
    $define.Python_LIBRARY="$python/libs/python$(echo "$version" | tr -d .).lib" \
    $define.Python_SABI_LIBRARY="$python/libs/python3.lib" \
    $define.Python_NumPy_INCLUDE_DIR="$packages/numpy/_core/include" .
unzip -q build/windows-wheel/dist/*-abi3-win_amd64.whl -d "$packages"
tools/check_dll.sh "$packages/nearfit/_core.pyd"

. tools/wine.sh
# Microsoft's own C runtime, which comes with Python, has functions for NumPy that Wine's lacks.
# Under Wine, Python cannot start with its output in a file, hence the pipe.
# shellcheck disable=SC2046
WINEDLLOVERRIDES=ucrtbase=n wine "$python/python.exe" -m pytest -q -p no:cacheprovider \
    -o pythonpath=. tests/python $(tools/ignore_polars.sh) "$@" \
    --deselect tests/python/test_families.py::test_the_command_gives_the_same_numbers </dev/null 2>&1 | cat
