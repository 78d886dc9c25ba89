# shellcheck shell=sh
# Sourced by the scripts that use Wine: gives each a Wine of its own, which ends with it.
# Its folder links to /, so it is kept out of the checkout, where building an sdist follows links.
WINEPREFIX=$(mktemp -d)
export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES=winemenubuilder.exe=d
trap 'wineserver --kill && wineserver --wait; rm -rf "$WINEPREFIX"' EXIT
trap 'exit 130' INT TERM
# Started here, its services do not hold the pipes of the first test open.
wineserver --persistent
wine wineboot >/dev/null 2>&1
