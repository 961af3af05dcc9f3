"""Turns each join of a tree into lists of wires: the index triples (left, right, out) that it multiplies.

A dense join keeps two short lists, outer and inner, whose pairwise sums are its triples. A sparse join
lists the triples that can be non-zero under some evidence. A tensor that only sparse joins touch
stores only those entries (zero compression, Jensen and Andersen 1990).
"""

import numpy as np
from numpy.typing import NDArray

from bnengine.inference.runtime import helper, kernel
from bnengine.model.distributions import Ints

Bytes = NDArray[np.uint8]
Wires = NDArray[np.uint32]

# Columns of `joins`. The first three are tensors.
OUTER, INNER, END, PRODUCTS, SPARSE = range(3, 8)
BLOCK = 1024  # the longest inner list; three of them stay in the first-level cache
SPARSE_BELOW = 0.7  # of a join's triples
POSSIBLE, LIVE = 1, 2  # marks on entries: can be non-zero; and can also affect the result


@helper
def _dense_lists(sizes: Ints, scopes: Ints, widths: Ints, join: Ints) -> tuple[Ints, int]:
    """(3, outer + inner) offsets and the length of the outer list."""
    axes = np.zeros((widths[join[0]] + widths[join[1]] + 1, 4), np.int64)  # three strides, then variable
    count = 0
    largest = 0 if widths[join[0]] >= widths[join[1]] else 1
    for role in (largest, 1 - largest, 2):
        stride = 1
        for i in range(widths[join[role]] - 1, -1, -1):
            variable, at = scopes[join[role], i], 0
            while at < count and axes[at, 3] != variable:
                at += 1
            count = max(count, at + 1)
            axes[at, 3], axes[at, role] = variable, stride
            stride *= sizes[variable]
    split, inner, outer = 0, 1, 1
    for at in range(count):
        if split == at and (inner * sizes[axes[at, 3]] <= BLOCK or inner < 16):
            split, inner = at + 1, inner * sizes[axes[at, 3]]
        else:
            outer *= sizes[axes[at, 3]]
    lists = np.zeros((3, outer + inner), np.int64)
    for first, low, high in ((outer - outer, split, count), (outer, split - split, split)):
        length = 1
        for at in range(low, high):
            for role in range(3):
                for i in range(first + length, first + length * sizes[axes[at, 3]]):
                    lists[role, i] = lists[role, i - length] + axes[at, role]
            length *= sizes[axes[at, 3]]
    return lists, outer


@kernel("i8[::1], i8[:, ::1], i8[::1], i8[:, ::1], i8, i8[::1], u1[::1], i8, i8[::1], i8[::1]")
def wire(
    sizes: Ints,
    scopes: Ints,
    widths: Ints,
    joins: Ints,
    tree_joins: int,
    offsets: Ints,
    marks: Bytes,
    most_wires: int,
    stored: Ints,
    stop: Ints,
) -> Wires:
    """Returns the wires, (3, n). Fills the last five columns of `joins`, and `stored`, each tensor's
    length in memory. Joins from `tree_joins` on read a posterior. `marks` has a byte per dense entry
    from `offsets`, given as POSSIBLE for the non-zero entries of tables and likelihoods."""
    tensors = len(offsets) - 1
    gaps, dense = np.zeros(tensors, np.int64), np.zeros(tensors, np.int64)
    sources = joins[0, 2]
    for tensor in range(sources):
        dense[tensor] = 1
        for i in range(offsets[tensor], offsets[tensor + 1]):
            gaps[tensor] |= marks[i] == 0

    # Three passes: up the tree, down it, and over the read-outs. A join with no gaps is skipped.
    length = 0
    for visit in range(tree_joins + len(joins)):
        rising = visit < tree_joins
        index = (
            visit
            if rising
            else (2 * tree_joins - 1 - visit if visit < 2 * tree_joins else visit - tree_joins)
        )
        join = joins[index]
        a, b, c = offsets[join[0]], offsets[join[1]], offsets[join[2]]
        lists, outer = _dense_lists(sizes, scopes, widths, join)
        inner = lists.shape[1] - outer
        found = outer * inner
        if stop[0]:
            return np.zeros((3, 0), np.uint32)
        if not rising and (widths[join[2]] == 0 or index >= tree_joins):
            for i in range(c, offsets[join[2] + 1]):
                marks[i] = LIVE | POSSIBLE
        if not (gaps[join[0]] or gaps[join[1]] or gaps[join[2]]):
            for role in range(3):
                for i in range(offsets[join[role]], offsets[join[role] + 1]):
                    marks[i] |= POSSIBLE if rising else LIVE
        else:
            found = 0
            needs = LIVE if index >= tree_joins else POSSIBLE
            for i in range(outer):
                left, right, out = (
                    marks[a + lists[0, i] :],
                    marks[b + lists[1, i] :],
                    marks[c + lists[2, i] :],
                )
                for j in range(outer, outer + inner):
                    x, y, z = np.uint64(lists[0, j]), np.uint64(lists[1, j]), np.uint64(lists[2, j])
                    if left[x] & right[y] & needs:
                        if rising:
                            out[z] = POSSIBLE
                        elif out[z] & LIVE:
                            left[x] = right[y] = LIVE | POSSIBLE
                            found += 1
            for role in range(2 if rising else 0, 3 if rising else 2):
                for i in range(offsets[join[role]], offsets[join[role] + 1]):
                    gaps[join[role]] |= marks[i] < (POSSIBLE if rising else LIVE)
        if not rising:
            sparse = found < SPARSE_BELOW * outer * inner and length + found < most_wires
            join[SPARSE], join[PRODUCTS] = sparse, found if sparse else outer * inner
            join[OUTER], join[INNER] = length, length + (1 if sparse else outer)
            length = join[END] = join[INNER] + (found if sparse else inner)
            for role in range(3):
                dense[join[role]] |= not sparse or (
                    role == 2 and (index >= tree_joins or not widths[join[2]])
                )

    wires = np.zeros((3, length), np.uint32)
    for index in range(len(joins)):
        join = joins[index]
        if stop[0]:
            break
        lists, outer = _dense_lists(sizes, scopes, widths, join)
        if not join[SPARSE]:
            for role in range(3):
                stored[join[role]] = offsets[join[role] + 1] - offsets[join[role]]
                for i in range(lists.shape[1]):
                    wires[role, join[OUTER] + i] = lists[role, i]
            continue
        at = join[INNER]
        for i in range(outer):
            left = marks[offsets[join[0]] + lists[0, i] :]
            right = marks[offsets[join[1]] + lists[1, i] :]
            out = marks[offsets[join[2]] + lists[2, i] :]
            for j in range(outer, lists.shape[1]):
                x, y, z = np.uint64(lists[0, j]), np.uint64(lists[1, j]), np.uint64(lists[2, j])
                if left[x] & right[y] & out[z] & LIVE:
                    for role in range(3):
                        wires[role, at] = lists[role, i] + lists[role, j]
                    at += 1
        for role in range(3):
            tensor = join[role]
            stored[tensor] = offsets[tensor + 1] - offsets[tensor]
            if not dense[tensor]:
                places, kept = np.zeros((1, stored[tensor]), np.uint32), 0
                for i in range(stored[tensor]):
                    places[0, i] = kept
                    kept += marks[offsets[tensor] + i] >= LIVE
                stored[tensor] = kept
                for i in range(join[INNER], join[END]):
                    wires[role, i] = places[0, wires[role, i]]
    return wires
