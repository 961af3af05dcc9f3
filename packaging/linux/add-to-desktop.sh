#!/bin/sh
# Gives this copy of bneditor a menu entry and its file types, for you alone. --remove takes them away.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=applications/bneditor.desktop

cd "$here/share"
if [ "${1:-}" = --remove ]; then
    find . -type f | while read -r file; do rm -f "$data/$file"; done
else
    mkdir -p "$data"
    cp -R . "$data"
    # As a desktop entry quotes a program: once as an argument, and again as a string.
    quoted=$(printf %s "$here/bneditor" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
    { grep -v ^Exec= $entry && printf 'Exec="%s" %%f\n' "$quoted"; } >"$data/$entry"
fi
if command -v update-mime-database >/dev/null; then update-mime-database "$data/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$data/applications"; fi
