"""Numbers and lists as the window, the command line and messages all write them."""

import math
from collections.abc import Sequence


def _scientific(log10: float, decimals: int) -> str:
    exponent, fraction = divmod(log10, 1)
    mantissa, carry = f"{10**fraction:.{decimals}e}".split("e")
    return f"{mantissa}e{int(exponent) + int(carry)}"


def percent(probability: float) -> str:
    """Three significant digits. Only 0 shows as 0%, and only 1 as 100%."""
    if probability <= 0:
        return "0%"
    if probability >= 1:
        return "100%"
    if probability < 1e-4:
        return _scientific(math.log10(probability), 1)
    if probability >= 0.9995:
        return ">99.9%"
    return f"{100 * probability:#.3g}%"


def from_log(log_probability: float) -> str:
    """A probability given by its natural log, which may lie far below the smallest float."""
    if log_probability == -math.inf:
        return "0"
    if log_probability > math.log(1e-4):
        return f"{math.exp(log_probability):.3g}"
    return _scientific(log_probability / math.log(10), 2)


def big_number(number: float) -> str:
    """Also for integers that overflow a float, such as the size of a joint distribution."""
    return f"{round(number):,}" if number < 10**9 else _scientific(math.log10(number), 1)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{big_number(number)} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 6) -> str:
    """'A', 'A and B', 'A, B and C', or 'A, B and 7 more'."""
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} and {len(names) - most + 1} more"
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def size_in_bytes(size: float) -> str:
    for unit, scale in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:,.{1 if size < 10 * scale else 0}f} {unit}"
    return f"{size:.0f} bytes"
