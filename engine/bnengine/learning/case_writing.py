"""Writing a long table a part at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bnengine.cancel import NEVER, Cancel
from bnengine.formats.atomic import write_atomically
from bnengine.learning.case_file import FilePath
from bnengine.learning.case_table import CaseTable, Codes
from bnengine.model.distributions import Floats
from bnengine.sheets import Cell, csv_cell, csv_line, write_sheets


class Part(NamedTuple):
    """Some rows. Each has the cells `texts[codes[row]]`, then `numbers[row]`, then `last[row]`."""

    texts: Sequence[Cell]
    codes: Codes
    numbers: Floats | None = None
    last: Sequence[str] | None = None  # our own words, which need no quoting


def is_workbook(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".xlsx"


def write_parts(path: FilePath, sheet: str, header: Sequence[str], parts: Iterable[Part]) -> None:
    """As xlsx if the name says so, and otherwise as CSV. An error in any part leaves the old file."""
    if is_workbook(path):
        write_sheets(path, {sheet: chain([header], chain.from_iterable(map(_rows, parts)))})
    else:
        lines = chain([csv_line(header)], map(_text, parts))
        write_atomically(path, (text.encode(errors="replace") for text in lines))


def write_table(path: FilePath, table: CaseTable, cancel: Cancel = NEVER) -> None:
    write_parts(
        path, "Cases", table.columns, (Part(part.texts, part.cells.T) for part, _ in table.portions(cancel))
    )


def _rows(part: Part) -> Iterator[list[Cell]]:
    for at, row in enumerate(np.array(part.texts, object)[part.codes].tolist()):
        yield (
            row
            + ([] if part.numbers is None else part.numbers[at].tolist())
            + [*(part.last or ())[at : at + 1]]
        )


def _text(part: Part) -> str:
    cells = np.array(list(map(csv_cell, part.texts)), object)[part.codes]
    columns: list[Iterable[str]] = [map(",".join, cells.tolist())]
    for numbers in () if part.numbers is None else part.numbers.T:
        distinct, places = np.unique(numbers, return_inverse=True)  # a float is slow to spell
        columns.append(np.array(list(map(csv_cell, distinct.tolist())), object)[places].tolist())
    if part.last is not None:
        columns.append(part.last)
    return "\n".join(map(",".join, zip(*columns, strict=True))) + "\n"
