"""Making room for cards at positions that were chosen for another tool's smaller nodes."""

from collections.abc import Mapping

import numpy as np

from bnengine.graph.boxes import Boxes, box_around, grown
from bnengine.graph.layout import Size, Sizes
from bnengine.model import Point

MARGIN = 28.0
MOST_STRETCH = 6.0


def stretch(positions: Mapping[int, Point], sizes: Sizes) -> Point:
    """The factors for x and y, with the least product, that part nearly all cards. Scaling keeps the
    arrangement exactly; the few pairs that would need far more are left to `separate`."""
    cards = Boxes()
    for node, point in positions.items():
        cards.put(node, grown(box_around(point, sizes[node]), MARGIN / 2))
    pairs = [
        (one, other) for one, box in cards.boxes.items() for other in cards.within(box)[:40] if one < other
    ]
    if not pairs:
        return 1.0, 1.0
    apart = np.abs([np.subtract(positions[one], positions[other]) for one, other in pairs])
    needed = np.array([np.add(sizes[one], sizes[other]) / 2 + MARGIN for one, other in pairs])
    needs = needed / np.maximum(apart, 1e-9)
    # Positions in small units, such as 0 to 1, need a large factor everywhere.
    typical = needs.min(1)[apart.any(1)]
    most = MOST_STRETCH * max(1.0, float(np.median(typical)) if len(typical) else 1.0)
    needs = needs[needs.min(1) <= most]
    if not len(needs):
        return 1.0, 1.0
    spared = len(positions) // 25
    options = []
    for across in np.unique(np.append(np.quantile(np.minimum(needs[:, 0], most), np.linspace(0, 1, 60)), 1)):
        rest = np.sort(needs[needs[:, 0] > across, 1])[::-1]
        down = max(1.0, float(rest[spared])) if len(rest) > spared else 1.0
        options.append((max(1.0, float(across)), down))
    return min(options, key=lambda pair: pair[0] * pair[1] * (max(pair) / min(pair)) ** 0.5)


def free_spot(cards: Boxes, wanted: Point, size: Size) -> Point:
    """The wanted centre or, if a card is there, the nearer free one of those below and to the right."""
    spots = []
    for axis in (0, 1):
        spot = list(wanted)
        while hits := cards.within(grown(box_around((spot[0], spot[1]), size), MARGIN / 2)):
            spot[axis] = max(cards.boxes[hit][2 + axis] for hit in hits) + MARGIN + size[axis] / 2
        spots.append((spot[axis] - wanted[axis], (spot[0], spot[1])))
    return min(spots)[1]


def separate(positions: Mapping[int, Point], sizes: Sizes) -> dict[int, Point]:
    cards, parted = Boxes(), {}
    for node in sorted(positions, key=lambda key: sum(positions[key])):
        parted[node] = free_spot(cards, positions[node], sizes[node])
        cards.put(node, box_around(parted[node], sizes[node]))
    return parted
