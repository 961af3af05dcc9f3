"""Whatever is in a file, reading it ends soon, with a project or with a `FileError`."""

import gzip
import random
import re
import subprocess
import sys

import pytest

from bnengine import FileError
from bnengine.formats.bnproj import decode, encode
from bnengine.formats.limits import MAX_BYTES
from tests.engine.formats.samples import READABLE, everything, written

SURPRISES = [
    "",
    '"',
    "-1",
    "0",
    "1e999",
    "nan",
    "9" * 30,
    "{",
    "}",
    "(",
    ")",
    ";",
    "<",
    "\\",
    "²",
    "\0",
    "null",
]


def damaged(text, count, seed=0):
    rng, tokens = random.Random(seed), re.findall(r"[\w.]+|\s+|.", text)
    for _ in range(count):
        changed = tokens.copy()
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(changed))
            changed[at] = rng.choice([rng.choice(SURPRISES), rng.choice(tokens), changed[at] * 2])
        yield "".join(changed).encode()
    data = text.encode()
    for _ in range(count // 4):
        at = rng.randrange(len(data))
        yield data[:at]
        yield data[:at] + rng.randbytes(1) + data[at + 1 :]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("extension", READABLE)
def test_mutated_and_truncated_files(read_text, tmp_path, extension):
    refused = 0
    for data in damaged(written(everything(), tmp_path, extension).read_text("utf-8"), 500):
        try:
            project = read_text(data).project
        except FileError as error:
            assert re.match(r"network\.txt, line \d+: ", str(error))
            refused += 1
        else:
            assert len(decode(encode(project)).network) == len(project.network)
    assert refused > 200


def wide_bif(parents, children=1, states=2):
    names = [f"P{index}" for index in range(parents)]
    heirs = [f"C{index}" for index in range(children)]
    kind = f"type discrete [ {states} ] {{ {', '.join(f's{index}' for index in range(states))} }};"
    variables = "".join(f"variable {name} {{ {kind} }}\n" for name in names + heirs)
    return variables + "".join(f"probability ( {name} | {', '.join(names)} ) {{ }}\n" for name in heirs)


def doubling_dne():
    classes = [f"define node T{i + 1} {{ node a (T{i}) {{}}; node b (T{i}) {{}}; }};" for i in range(40)]
    return f"bnet N {{ define node T0 {{}}; {''.join(classes)} node X (T40, T40) {{}}; }};"


PAST_LIMITS = {
    "gzip": (lambda: gzip.compress(b" " * 2**20) * (4 * MAX_BYTES >> 20), "larger than the limit"),
    "one table": (lambda: wide_bif(40), "the limit is"),
    "all tables": (lambda: wide_bif(22, children=500), "pass the limit"),
    "parents": (lambda: wide_bif(70, states=1), "at most 60"),
    "UAI states": (lambda: "BAYES 1 999999999999 1 1 0", "a node has from 1 to"),
    "UAI variables": (lambda: "BAYES 99999999999 2", "below 200,001"),
    "DSC states": (lambda: "node A { type : discrete [ 999999999 ]; }", "a node has from 1 to"),
    "DNE states": (lambda: "bnet N { node A { numstates = 999999999; }; };", "a node has from 1 to"),
    "DNE nesting": (lambda: "bnet N {" + "a b {" * 10**5, "nesting is deeper"),
    "DNE comments": (lambda: "bnet N {" + "/#" * 10**5, "nesting is deeper"),
    "DNE inheritance": (doubling_dne, "limit"),
    "XML nesting": (lambda: "<BIF>" + "<a>" * 10**5 + "</a>" * 10**5 + "</BIF>", "nesting is deeper"),
    "XML elements": (lambda: "<BIF>" + "<a/>" * 10**7 + "</BIF>", "limit of 4,000,000"),
    "JSON nesting": (lambda: '{"nodes": ' + "[" * 10**5, "nesting is deeper"),
    "escaped quotes": (lambda: 'network n {} "' + '\\"' * 10**5 + "{", "Expected"),
}
READ_UNDER_A_CAP = """
import pathlib, resource, sys, bnengine
with open("/proc/self/statm") as sizes:
    cap = int(sizes.read().split()[0]) * resource.getpagesize() + 2**29
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    try:
        print(bnengine.read(path))
    except bnengine.FileError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_files_past_the_limits_are_refused_within_512_mib(tmp_path):
    for name, (make, _) in PAST_LIMITS.items():
        content = make()
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    command = [sys.executable, "-c", READ_UNDER_A_CAP, *(tmp_path / name for name in PAST_LIMITS)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.stderr == ""
    for message, (_, cause) in zip(done.stdout.splitlines(), PAST_LIMITS.values(), strict=True):
        assert cause in message
