#!/bin/sh
# Makes build/venv, and installs the named extras of pyproject.toml in it unless they are there.
# Usage: tools/venv.sh test|lint|bench
set -eu
cd "$(dirname "$0")/.."
venv=build/venv
[ -x $venv/bin/pip ] || python3 -m venv $venv
$venv/bin/python - "$1" >$venv/wanted.txt <<'END'
import sys, tomllib
project = tomllib.load(open("pyproject.toml", "rb"))["project"]
print(*project["dependencies"], *project["optional-dependencies"][sys.argv[1]], sep="\n")
END
cmp -s $venv/wanted.txt "$venv/$1.txt" && exit 0
echo "Installing the Python packages for $1 in $venv:" $(cat $venv/wanted.txt)
$venv/bin/pip install --quiet --disable-pip-version-check -r $venv/wanted.txt
mv $venv/wanted.txt "$venv/$1.txt"
