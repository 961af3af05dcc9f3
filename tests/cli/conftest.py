import json
from typing import NamedTuple

import pytest

from bneditor import cli


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status in (0, 1), self.err
        return json.loads(self.out)


@pytest.fixture
def run(capsys):
    def run(*words):
        try:
            status = cli.run([*map(str, words)])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run
