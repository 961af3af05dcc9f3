"""Only the plugins that a desktop editor uses. The others would bring in QML, PDF, networking and more."""

import re

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

WANTED = re.compile(
    r"""platforms/(lib)?q(xcb|wayland|offscreen|windows|cocoa)\b
    | platformthemes/ | styles/ | iconengines/ | imageformats/(lib)?q(svg|jpeg)\b
    | platforminputcontexts/lib(compose|ibus)
    | wayland-shell-integration/libxdg-shell | wayland-decoration-client/""",
    re.VERBOSE,
)

hiddenimports, found, _translations = add_qt6_dependencies(__file__)
binaries = [(source, target) for source, target in found if WANTED.search(source.replace("\\", "/"))]
