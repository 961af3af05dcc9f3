"""Drawing the missing values of cases again, each given the rest of its row."""

import numpy as np

from bnengine.arrays import Floats, Ints
from bnengine.cases.encoded import States
from bnengine.inference.runtime import kernel, twinned

TINY = 1e-150  # odds are scaled up from here, so that many children cannot make them underflow


@kernel("i2[:, ::1], f8[::1], i8[::1], i8[::1], i8[::1], i8[::1], i8[::1], i8[::1], i8[::1], f8[::1]")
@twinned("learning.whole_arrays.cases")
def redraw(
    states: States,
    weights: Floats,
    sizes: Ints,
    starts: Ints,
    members: Ints,
    table_starts: Ints,
    membership_starts: Ints,
    memberships: Ints,
    gaps: Ints,
    uniforms: Floats,
) -> None:
    """Counts each family's table, and then makes one Gibbs sweep over the `gaps`, which are flat indices of
    `states`. A family's `members` end with its child. `memberships` lists each variable's families."""
    count = len(sizes)
    tables = np.zeros(table_starts[count])
    for row in range(len(states)):
        for family in range(count):
            cell = 0
            for at in range(starts[family], starts[family + 1]):
                cell = cell * sizes[members[at]] + states[row, members[at]]
            tables[table_starts[family] + cell] += weights[row]
    for family in range(count):
        size = sizes[family]
        for first in range(table_starts[family], table_starts[family + 1], size):
            total = 1.0
            for cell in range(first, first + size):
                total += tables[cell]
            for cell in range(first, first + size):
                tables[cell] = (tables[cell] + 1 / size) / total
    odds = np.empty(sizes.max())
    for gap in range(len(gaps)):
        row, variable = divmod(gaps[gap], count)
        size = sizes[variable]
        states[row, variable] = 0
        for state in range(size):
            odds[state] = 1.0
        total = 1.0
        for membership in range(membership_starts[variable], membership_starts[variable + 1]):
            family = memberships[membership]
            cell = stride = 0
            for at in range(starts[family], starts[family + 1]):
                cell = cell * sizes[members[at]] + states[row, members[at]]
                stride = stride * sizes[members[at]] + (members[at] == variable)
            scale = 1 / total if total < TINY else 1.0
            total = 0.0
            for state in range(size):
                odds[state] *= scale * tables[table_starts[family] + cell + state * stride]
                total += odds[state]
        so_far = 0.0
        drawn = 0
        for state in range(size - 1):
            so_far += odds[state]
            drawn += so_far <= uniforms[gap] * total
        states[row, variable] = drawn
