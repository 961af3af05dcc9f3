"""Public networks and other tools' files, which lie beside the checkout when they are there at all."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
NETWORKS = sorted(path.name.split(".")[0] for path in SHARED.glob("networks/*.bif.gz"))

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the folder ../shared is absent")


def network_path(name):
    return SHARED / "networks" / f"{name}.bif.gz"
