#!/bin/sh
# On a Mac with Python 3.11, writes BayesDesk.app inside a .dmg to dist/.
set -eu
cd "$(dirname "$0")/.."
[ "$(uname)" = Darwin ] || { echo "This must be run on a Mac." >&2; exit 1; }

"${PYTHON:-python3}" -m venv --clear build/macos/tools
build/macos/tools/bin/python -m pip install --quiet --constraint packaging/constraints.txt \
    . pyinstaller
for licence in GPL LGPL; do  # Qt's wheels do not carry these texts
    curl --fail --silent --create-dirs --output "build/macos/gnu/$licence-3" \
        "https://www.gnu.org/licenses/$(echo $licence | tr A-Z a-z)-3.0.txt"
done
build/macos/tools/bin/python packaging/for_macos.py
