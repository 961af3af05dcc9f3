"""`bneditor influence`."""

from argparse import Namespace

from bneditor.cli.asking import Asking, configure
from bnengine.analysis import sheets, strengths

__all__ = ["configure", "run"]


def run(arguments: Namespace) -> None:
    asked = Asking(arguments)
    result = asked.solver.query(asked.evidence)
    found = strengths(result)
    arrows = [
        {"parent": parent, "child": child, "strength": value} for (parent, child), value in found.items()
    ]
    asked.answer(sheets.influence(result, found), {"exact": result.exact, "arrows": arrows}, result.warnings)
