#!/bin/sh
# Installs the sdist in a free-threaded Python, and runs the package's tests without the GIL.
# Needs micromamba. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
tools/setup.sh command
folder=$PWD/build/free-threaded
python=$folder/bin/python
[ -x "$python" ] || micromamba create -q -y -p "$folder" -c conda-forge python-freethreading pip
"$python" -m pip install --quiet --only-binary :all: build cftime matplotlib mpmath pandas psutil \
    pyarrow pytest scikit-learn scipy statsmodels
rm -rf "$folder/dist"
"$python" -m build --sdist --outdir "$folder/dist" >/dev/null
"$python" -m pip install --quiet --force-reinstall --no-deps "$folder"/dist/*.tar.gz
"$python" -I -c 'import sys, nearfit; sys.exit("nearfit turned the GIL on" if sys._is_gil_enabled() else 0)'

# The tests' other packages may not turn it on either.
# shellcheck disable=SC2046
PYTHON_GIL=0 "$python" -m pytest -q -o pythonpath=. tests/python $(tools/ignore_polars.sh) "$@"
