"""Names that are unique, and that another tool's grammar accepts."""

from collections.abc import Iterable, Sequence


def made_unique(wanted: Sequence[str], taken: Iterable[str] = ()) -> list[str]:
    """Each name, or for a repeat or a taken one the name and a number."""
    used = set(taken)
    spoken_for = used.union(wanted)
    last_number: dict[str, int] = {}
    names = []
    for stem in wanted:
        name = stem
        while name in used or (name != stem and name in spoken_for):
            last_number[stem] = last_number.get(stem, 1) + 1
            name = f"{stem}_{last_number[stem]}"
        used.add(name)
        names.append(name)
    return names
