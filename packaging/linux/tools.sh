#!/bin/sh
# Installs what packaging needs on Debian or Ubuntu, and any further packages named.
set -eu
command -v dpkg-query >/dev/null || exit 0
sh "$(dirname "$0")/../qt-libraries.sh"

missing=
for package in binutils dpkg-dev gcc libc6-dev libwayland-client0 libwayland-cursor0 patchelf \
    xauth xvfb xz-utils "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q "ok installed" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y -qq$missing >/dev/null"
if [ "$(id -u)" = 0 ]; then sh -c "$install"; else sudo sh -c "$install"; fi
