#!/bin/sh
# On Debian and its relatives, installs whichever of Qt's system libraries are missing,
# and any other packages that are named as arguments.
set -eu
command -v dpkg-query >/dev/null || exit 0

wanted="libgl1 libegl1 libfontconfig1 libxkbcommon0 libdbus-1-3 fonts-dejavu-core
libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0 $*"
/sbin/ldconfig -p | grep -q libglib-2.0 || wanted="$wanted libglib2.0-0"  # its name varies
command -v python3 >/dev/null && python3 -c 'import ensurepip' 2>/dev/null ||
    wanted="$wanted python3-venv"

missing=""
for package in $wanted; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing"
if [ "$(id -u)" = 0 ]; then as_root=""; else as_root="sudo"; fi
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
