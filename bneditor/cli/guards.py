"""What holds for every command, so that none can forget it."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import bnengine
from bneditor.cli import options
from bnengine import FileError, ImpossibleEvidenceError, MethodError
from bnengine.model.evidence import resolve

INPUTS = ("file", "cases", "key")


def check_output(arguments: Namespace) -> None:
    """Before the work, which may take hours."""
    if not (out := getattr(arguments, "out", None)):
        return
    with suppress(OSError):  # reading or writing will say what is wrong
        if not out.parent.is_dir():
            raise FileError(f"Cannot write {out}: there is no folder {out.parent}.")
        if out.is_dir():
            raise FileError(f"Cannot write {out}: it is a folder. Name a file.")
        if any(map(out.samefile, filter(None, map(vars(arguments).get, INPUTS)))):
            raise FileError(f"{out} is the file being read, and would be lost. Choose another name.")


@contextmanager
def conflict_named(arguments: Namespace) -> Iterator[None]:
    """Among twenty findings, that they are impossible is little help without which."""
    try:
        yield
    except ImpossibleEvidenceError:
        if "evidence" not in arguments:
            raise
        from bnengine.explain.conflict import describe_conflict, minimal_conflict

        network = bnengine.load(arguments.file, encoding=arguments.encoding).network
        evidence, conflict = resolve(network, options.read_evidence(network, arguments)), []
        with suppress(MethodError):  # the search is exact, and may not fit the budget
            conflict = minimal_conflict(network, evidence)
        if not conflict:
            raise
        reason = describe_conflict(network, evidence, conflict)
        raise ImpossibleEvidenceError(f"The evidence is impossible: {reason}") from None
