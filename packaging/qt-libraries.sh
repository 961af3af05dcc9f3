#!/bin/sh
# Installs the system libraries that Qt's wheels leave out on Linux, or prints the line that does.
[ "$(uname)" = Linux ] || exit 0

present=$(PATH="$PATH:/sbin:/usr/sbin" ldconfig -p 2>/dev/null)
debian=
fedora=
while read -r library deb rpm; do
    case $present in
    *"$library"*) ;;
    *) debian="$debian $deb" fedora="$fedora $rpm" ;;
    esac
done <<LIST
libEGL.so.1 libegl1 libglvnd-egl
libGL.so.1 libgl1 libglvnd-glx
libglib-2.0.so.0 libglib2.0-0 glib2
libdbus-1.so.3 libdbus-1-3 dbus-libs
libfontconfig.so.1 libfontconfig1 fontconfig
libxkbcommon-x11.so.0 libxkbcommon-x11-0 libxkbcommon-x11
libxcb-cursor.so.0 libxcb-cursor0 xcb-util-cursor
libxcb-icccm.so.4 libxcb-icccm4 xcb-util-wm
libxcb-keysyms.so.1 libxcb-keysyms1 xcb-util-keysyms
libxcb-shape.so.0 libxcb-shape0 libxcb
LIST
[ -n "$debian" ] || exit 0

if command -v apt-get >/dev/null; then
    install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq$debian"
elif command -v dnf >/dev/null; then
    install="dnf install -y$fedora"
else
    echo "Qt needs your system's equivalents of these Debian packages:$debian" >&2
    exit 0
fi

if [ "$(id -u)" = 0 ]; then
    sh -c "$install"
elif sudo -n true 2>/dev/null; then
    sudo sh -c "$install"
else
    printf "Qt needs some system libraries. Install them with:\n\n    sudo sh -c '%s'\n\n" "$install" >&2
    exit 1
fi
