"""Place a tree's spots from left to right, in linear time.

This is Reingold and Tilford's method: each subtree is pushed against the outline of its elder
siblings, so a shallow subtree may sit above a deep one's flank, and a parent is centred.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from ctree._views.drawing.folding import Spot

GAP = 14.0


@dataclass(slots=True)
class _Outline:
    """How far some subtrees reach at each depth, deepest first, measured from ``origin``."""

    left: list[float]
    right: list[float]
    origin: float = 0.0

    def clearance(self, other: _Outline) -> float:
        """Return how far ``other`` must move to stand just right of this outline."""
        facing = zip(reversed(self.right), reversed(other.left), strict=False)
        return max(right - left for right, left in facing) + self.origin - other.origin + GAP

    def merged(self, other: _Outline) -> _Outline:
        """Absorb the shallower outline in the deeper, which is what keeps the whole linear."""
        deep, shallow = (self, other) if len(self.left) >= len(other.left) else (other, self)
        shift = shallow.origin - deep.origin
        for level in range(-len(shallow.left), 0):
            deep.left[level] = min(deep.left[level], shallow.left[level] + shift)
            deep.right[level] = max(deep.right[level], shallow.right[level] + shift)
        return deep


def centers(spots: list[Spot], widths: Mapping[Spot, float]) -> dict[Spot, float]:
    """Return the x of each spot's middle, with the root's at 0. Parents precede their children."""
    outlines: dict[Spot, _Outline] = {}
    x = {spots[0]: 0.0}
    for spot in reversed(spots):
        outline = _Outline([], [])
        if spot.children:
            outline, offsets = _pack([outlines.pop(child) for child in spot.children])
            x.update(zip(spot.children, offsets, strict=True))
            _center_ends(spot.children, x, widths)
        outline.left.append(-widths[spot] / 2 - outline.origin)
        outline.right.append(widths[spot] / 2 - outline.origin)
        outlines[spot] = outline
    for spot in spots:
        for child in spot.children:
            x[child] += x[spot]
    return x


def _pack(subtrees: list[_Outline]) -> tuple[_Outline, list[float]]:
    """Return the outline of siblings set side by side, and their offsets from its middle."""
    packed, offsets = subtrees[0], [0.0]
    for subtree in subtrees[1:]:
        offsets.append(packed.clearance(subtree))
        subtree.origin += offsets[-1]
        packed = packed.merged(subtree)
    middle = offsets[-1] / 2
    packed.origin -= middle
    return packed, [offset - middle for offset in offsets]


def _center_ends(siblings: list[Spot], x: dict[Spot, float], widths: Mapping[Spot, float]) -> None:
    """Spread childless spots over the space between two large siblings; packing left them left."""
    run: list[Spot] = []
    for spot in siblings[1:]:
        if not spot.children and spot is not siblings[-1]:
            run.append(spot)
        elif run:
            slack = x[spot] - x[run[-1]] - (widths[spot] + widths[run[-1]]) / 2 - GAP
            for place, end in enumerate(run, start=1):
                x[end] += slack * place / (len(run) + 1)
            run = []
