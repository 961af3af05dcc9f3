"""The .deb and the portable .tar.xz, from one bundle."""

import gzip
import os
import platform
import shutil
import time
from email.utils import formatdate
from pathlib import Path
from string import Template

from common import APP_ID, BUNDLE, DIST, HERE, ROOT, VERSION, WORK, output, run, write
from file_types import FILE_TYPES, shared_mime_info
from icons import icon_file
from linux.trim import binaries

from bnresources import ICON

MAINTAINER = f"The bneditor project <{os.environ.get('DEBEMAIL', 'maintainers@bneditor.invalid')}>"


def _filled(name: str, **more: str) -> str:
    facts = {"app_id": APP_ID, "version": VERSION, "maintainer": MAINTAINER}
    return Template((HERE / "linux" / name).read_text("utf-8")).substitute(facts, **more)


def _desktop_files(share: Path) -> None:
    types = [each.mime for each in FILE_TYPES]
    write(share / "applications/bneditor.desktop", _filled("bneditor.desktop", types=";".join(types)))
    provided = "\n    ".join(f"<mediatype>{mime}</mediatype>" for mime in types)
    metainfo = _filled("metainfo.xml", types=provided, date=time.strftime("%Y-%m-%d"))
    write(share / f"metainfo/{APP_ID}.metainfo.xml", metainfo)
    write(share / "mime/packages/bneditor.xml", shared_mime_info())
    write(share / "icons/hicolor/scalable/apps/bneditor.svg", ICON.read_bytes())
    for size in (48, 128, 256):
        write(share / f"icons/hicolor/{size}x{size}/apps/bneditor.png", icon_file(".png", size).read_bytes())


def _staged(root: Path, inside: str) -> Path:
    """A fresh copy of the bundle."""
    shutil.rmtree(root, ignore_errors=True)
    return shutil.copytree(BUNDLE, root / inside, symlinks=True)


def _set_modes(root: Path, *programs: Path) -> None:
    for path in (root, *root.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755 if path.is_dir() or path in programs else 0o644)


def _system_packages(folder: Path) -> str:
    """What the bundle's libraries link to. The GTK theme is optional: without GTK, Qt passes over it."""
    write(WORK / "debian/control", "Source: bneditor\n\nPackage: bneditor\nArchitecture: any\n")
    libraries = [path for path in binaries(folder) if "gtk" not in path.name]
    private = sorted({f"-l{path.parent}" for path in libraries})
    flags = ["-O", "--ignore-missing-info", "--warnings=0", *private]
    found = output("dpkg-shlibdeps", *flags, folder / "bneditor", *libraries, cwd=WORK)
    return found.strip().removeprefix("shlibs:Depends=")


def deb() -> Path:
    root = WORK / "deb"
    folder, share = _staged(root, "usr/lib/bneditor"), root / "usr/share"
    (root / "usr/bin").mkdir()
    (root / "usr/bin/bneditor").symlink_to("../lib/bneditor/bneditor")
    _desktop_files(share)
    licence = (ROOT / "LICENSE").read_text("utf-8")
    write(share / "doc/bneditor/copyright", _filled("copyright", licence=licence))
    changes = _filled("changelog", date=formatdate().replace("-0000", "+0000")).encode()
    write(share / "doc/bneditor/changelog.gz", gzip.compress(changes, mtime=0))
    write(share / "lintian/overrides/bneditor", _filled("lintian-overrides"))
    architecture = output("dpkg", "--print-architecture").strip()
    files = [path.relative_to(root) for path in root.rglob("*") if path.is_file() and not path.is_symlink()]
    kilobytes = str(sum((root / path).stat().st_size for path in files) // 1024)
    write(root / "DEBIAN/md5sums", output("md5sum", *sorted(files), cwd=root))
    control = _filled("control", architecture=architecture, size=kilobytes, depends=_system_packages(folder))
    write(root / "DEBIAN/control", control)
    _set_modes(root, folder / "bneditor")
    package = DIST / f"bneditor_{VERSION}_{architecture}.deb"
    output("dpkg-deb", "--root-owner-group", "-Zxz", "--build", root, package)
    run("lintian", "--fail-on", "error", package)
    return package


def portable() -> Path:
    root, name = WORK / "portable", f"bneditor-{VERSION}"
    folder = _staged(root, name)
    _desktop_files(folder / "share")
    script = Path(shutil.copy(HERE / "linux" / "add-to-desktop.sh", folder))
    _set_modes(root, folder / "bneditor", script)
    archive = DIST / f"{name}-linux-{platform.machine()}.tar.xz"
    run(
        "tar",
        "-C",
        root,
        "--owner=root:0",
        "--group=root:0",
        "--sort=name",
        "-I",
        "xz -T0",
        "-cf",
        archive,
        name,
    )
    return archive
