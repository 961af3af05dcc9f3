"""Computes the pending factors, and reads the answers from them."""

import math

import numpy as np

from bnengine.arrays import Floats, Ints
from bnengine.inference.kernels.sweep import DONE, HIGH, LOG_SCALE, LOW, OUT_OF_RANGE, SAFE, STOPPED
from bnengine.inference.lazy.kernels.layout import (
    AXES,
    END,
    EXTENT,
    LARGE,
    ORDER,
    Offsets,
    append_axes,
    describe,
    size_of,
    spell,
)
from bnengine.inference.lazy.kernels.machine import change_flag, lowest_bit, shared_flag
from bnengine.inference.lazy.kernels.products import gather, multiply
from bnengine.inference.lazy.kernels.records import (
    BIT,
    CLAIMED,
    COMPUTED,
    ENTRIES,
    GIVEN,
    ITEMS,
    LEFT,
    OBSERVED,
    PENDING,
    POSTERIOR,
    PRODUCTS,
    READY,
    RIGHT,
    SCALAR,
    SCOPE,
    START,
    STATES,
    Messages,
)
from bnengine.inference.runtime import helper, kernel

LOOSE = 1e120  # bounds beyond this, or its inverse, are measured again


@helper
def _centre(factors: Ints, values: Floats, ranges: Floats, factor: int) -> None:
    """Makes the factor's bounds tight, and scales it by a power of two so that they straddle one."""
    start = factors[factor, START]
    # Positive numbers are ordered like their bits, whose extremes are found a vector at a time.
    one = np.uint64(1)
    least = np.uint64(2**63)
    most = np.uint64(0)
    for i in range(factors[factor, ENTRIES]):
        bits = np.float64(abs(values[np.uint64(start + i)])).view(np.uint64)
        least = min(least, bits - one)
        most = max(most, bits)
    low = float(np.uint64(least + one).view(np.float64)) if most else 1.0
    high = float(np.uint64(most).view(np.float64)) if most else 1.0
    scale = 1.0
    if low * high < 1e-30 or low * high > 1e30:
        power = max(-1000, min(1000, int(0.5 * (math.log2(low) + math.log2(high)))))
        scale = math.ldexp(1.0, -power)
        for i in range(factors[factor, ENTRIES]):
            values[np.uint64(start + i)] *= scale
        ranges[factor, LOG_SCALE] += power * math.log(2.0)
    ranges[factor, LOW] = low * scale
    ranges[factor, HIGH] = high * scale


@helper
def _describe_source(frame: Ints, variables: Ints, starts: Ints, members: Ints, source: int) -> int:
    """Lists the source's unobserved axes. Returns the offset of the observed states in it."""
    variable = source % len(variables)
    first = starts[variable] if source == variable else starts[variable + 1] - 1
    count = offset = 0
    stride = 1
    for i in range(starts[variable + 1] - 1, first - 1, -1):
        member = members[i]
        if variables[member, OBSERVED] >= 0:
            offset += stride * variables[member, OBSERVED]
        elif variables[member, BIT]:
            bit = frame[AXES, count] = lowest_bit(variables[member, BIT])
            frame[EXTENT, bit] = variables[member, STATES]
            frame[LARGE, bit] = stride
            count += 1
        stride *= variables[member, STATES]
    frame[AXES, count] = END
    return offset


@helper
def _claim(factors: Ints, made: int) -> bool:
    """Whether the factor's operands are computed, and this thread is the one to compute it."""
    if shared_flag(factors, made, READY):
        return False
    for side in range(LEFT, LEFT if factors[made, LEFT] == GIVEN else RIGHT + 1):
        if shared_flag(factors, factors[made, side], READY) != COMPUTED:
            return False
    return bool(change_flag(factors, made, READY, 0, CLAIMED))


@kernel(
    "i8[:, ::1], i8[::1], i8[::1], f8[::1], i8[::1], i8[:, ::1], i8[:, ::1], u1[:, ::1], f8[:, ::1], "
    "i8[::1], i8[::1], f8[::1], i8[:, ::1], f8[::1], u4[::1], i8[::1]",
    allocates=False,
)
def evaluate(
    variables: Ints,
    starts: Ints,
    members: Ints,
    sources: Floats,
    offsets: Ints,
    extents: Ints,
    factors: Ints,
    axes: Ints,
    ranges: Floats,
    counts: Ints,
    pending: Ints,
    values: Floats,
    frame: Ints,
    scratch: Floats,
    lists: Offsets,
    stop: Ints,
) -> tuple[int, int]:
    """Returns (status, 0), or (DONE, the length that `scratch` and `lists` need for it to go on).

    Threads may run it at once, each with its own `frame`, `scratch` and `lists`. Each passes over what waits
    for another, and so comes to a branch of its own. The numbers do not depend on who computes them.
    """
    first = turn = counts[PENDING] - 1
    while first >= 0:
        if stop[0]:
            return STOPPED, 0
        if shared_flag(factors, pending[first], READY) == COMPUTED:
            first -= 1
            continue
        turn = first if turn < 0 else min(turn, first)
        made = pending[turn]
        turn -= 1
        if not _claim(factors, made):
            continue
        left = factors[made, LEFT]
        right = factors[made, RIGHT]
        if left == GIVEN:
            start = offsets[right] + _describe_source(frame, variables, starts, members, right)
            inner = 0
            for i in range(3):
                if frame[AXES, i] == END or size_of(frame, inner) > 16:
                    break
                inner |= 1 << frame[AXES, i]
            width = size_of(frame, inner)
            rows = factors[made, ENTRIES] // width
            if width + rows > len(lists):
                change_flag(factors, made, READY, CLAIMED, 0)
                return DONE, width + rows
            spell(frame, LARGE, AXES, ~inner, lists, spell(frame, LARGE, AXES, inner, lists, 0))
            gather(sources, start, values, factors[made, START], lists, (width, rows), (0, width))
            append_axes(frame, ORDER, 0, AXES, factors[made, SCOPE])
            low = high = log_scale = 0.0
        else:
            low = ranges[left, LOW] * ranges[right, LOW]
            high = ranges[left, HIGH] * ranges[right, HIGH] * factors[made, PRODUCTS] / factors[made, ENTRIES]
            log_scale = ranges[left, LOG_SCALE] + ranges[right, LOG_SCALE]
            if not (low > 1 / SAFE and high < SAFE):
                change_flag(factors, made, READY, CLAIMED, 0)
                return OUT_OF_RANGE, 0
            large = left if factors[left, ENTRIES] >= factors[right, ENTRIES] else right
            small = left + right - large
            describe(frame, factors, axes, extents, made, large, small)
            room = multiply(frame, factors, values, scratch, lists, made, large, small)
            if room:
                change_flag(factors, made, READY, CLAIMED, 0)
                return DONE, room
        for i in range(axes.shape[1]):
            axes[made, i] = frame[ORDER, i]
        ranges[made, LOW] = low
        ranges[made, HIGH] = high
        ranges[made, LOG_SCALE] = log_scale
        if low < 1 / LOOSE or high > LOOSE:
            _centre(factors, values, ranges, made)
        change_flag(factors, made, READY, CLAIMED, COMPUTED)
    return DONE, 0


@kernel("i8[:, ::1], i4[:, ::1], i8[:, ::1], f8[:, ::1], f8[::1], i8[::1], f8[::1]", allocates=False)
def read(
    variables: Ints,
    messages: Messages,
    factors: Ints,
    ranges: Floats,
    values: Floats,
    goals: Ints,
    answers: Floats,
) -> float:
    """Writes the goals' posteriors end to end into `answers`, and returns log P(evidence)."""
    log_evidence = 0.0
    for message in range(0, len(messages), 2):
        scalar = messages[message, SCALAR]
        if scalar:
            log_evidence += ranges[scalar, LOG_SCALE] + np.log(values[factors[scalar, START]])
    at = 0
    for goal in goals:
        states = variables[goal, STATES]
        if variables[goal, OBSERVED] >= 0 or states == 1:
            for i in range(states):
                answers[at + i] = i == variables[goal, OBSERVED]
        else:
            start = factors[messages[variables[goal, POSTERIOR], ITEMS], START]
            total = 0.0
            possible = 0
            for i in range(states):
                total += values[start + i]
                possible += values[start + i] > 0
            most = 1.0 if possible == 1 else 1 - 2.0**-53  # rounding must not turn doubt into certainty
            for i in range(states):
                answers[at + i] = min(most, values[start + i] / total)
        at += states
    return log_evidence
