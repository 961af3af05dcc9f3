"""The arrays that the lazy kernels share.

A scope is a set of bits. Each variable has one bit, which no other variable in any of its joins has, so
`extents[join, bit]` is the number of states behind a bit.
"""

import numpy as np
from numpy.typing import NDArray

from bnengine.arrays import Ints
from bnengine.inference.lazy.kernels.machine import lowest_bit
from bnengine.inference.runtime import helper

Messages = NDArray[np.int32]

# Columns of `factors`. A recipe is LEFT × RIGHT summed down to SCOPE or, if LEFT is GIVEN, source RIGHT.
# Summed over its HEADS a factor is one, unless they are WEIGHTED. NEXT links recipes of the same hash.
LEFT, RIGHT, SCOPE, HEADS, JOIN, ENTRIES, PRODUCTS, NEXT = range(8)
# Where its numbers are, or 0; whether they are computed; and the costliest factor that waits for them.
START, READY, USER, MARKED = range(8, 12)
FACTOR_COLUMNS = 12
COMPUTED, CLAIMED = 1, 2  # READY is one of these, or 0
GIVEN = WEIGHTED = -1
ONE = 0  # the factor that is the number one; as a link, it means none

# Columns of `messages`, before the factors. SCALAR is what was summed down to a number on the way.
LENGTH, CHANGED, SCALAR, ITEMS = range(4)
LONGEST = 13

# Columns of `variables`: its bit, its states, the one that is observed or else -1, the message that holds
# its posterior, and whether its table must be cut out again.
BIT, STATES, OBSERVED, POSTERIOR, EDITED = range(5)

# Items of `counts`. `roll` lists the LIVE factors, each after its operands, and then the free ones.
LIVE, PENDING, TOP = range(3)


@helper
def entries_of(extents: Ints, join: int, scope: int) -> int:
    entries = 1
    while scope:
        entries *= extents[join, lowest_bit(scope)]
        scope &= scope - 1
    return entries


@helper
def bucket_of(buckets: Ints, left: int, right: int, scope: int) -> int:
    return (left * 40503 + right * 2654435761 + scope * 97 >> 2) & (len(buckets) - 1)


@helper
def new_factor(
    factors: Ints, roll: Ints, counts: Ints, extents: Ints, join: int, left: int, right: int, scope: int
) -> int:
    made: int = roll[counts[LIVE]]
    counts[LIVE] += 1
    factors[made, LEFT] = left
    factors[made, RIGHT] = right
    factors[made, SCOPE] = scope
    factors[made, HEADS] = WEIGHTED
    factors[made, JOIN] = join
    factors[made, ENTRIES] = factors[made, PRODUCTS] = entries_of(extents, join, scope)
    factors[made, START] = factors[made, READY] = 0
    return made
