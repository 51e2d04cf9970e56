"""Choose the part of a tree that a picture shows, in time that follows the part's size."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass, field

from ctree.tree import Tree


@dataclass(eq=False, slots=True)
class Spot:
    """A place in the picture: one node, or several siblings that are folded into one."""

    nodes: list[int]
    depth: int
    children: list[Spot] = field(default_factory=list)


def fold(
    tree: Tree, max_depth: int | None, max_leaves: int | None, path: Mapping[int, float]
) -> list[Spot]:
    """Return the spots to draw, the root first and every parent before its children.

    Large and shallow nodes open first, while the picture has at most ``max_leaves`` ends.
    ``path`` is the share of a highlighted row that reaches each node. Those nodes open before
    all others, and one that the whole row reaches opens even if there is no room.
    """

    def importance(node: int) -> tuple[float, float, int]:
        # A node needs twice the rows to rank with one that is a level higher.
        size = tree.row_count[node] * 0.5 ** int(tree.depth[node])
        return -path.get(node, 0.0), -size, node

    spots = [Spot([0], 0)]
    waiting = [(importance(0), spots[0])]
    spare = len(tree) if max_leaves is None else max_leaves - 1
    while waiting:
        _, spot = heapq.heappop(waiting)
        node = spot.nodes[0]
        room = max(spare + 1, 2) if path.get(node) == 1 else spare + 1
        if tree.is_leaf[node] or room < 2 or (max_depth is not None and spot.depth > max_depth):
            continue
        children = [child.id for child in tree[node].children]
        groups = [[child] for child in children]
        if len(children) > room:
            # Half of the room is left for what lies below the branches that are kept.
            ranked, kept = sorted(children, key=importance), (room + 1) // 2
            groups = [*([child] for child in sorted(ranked[:kept])), sorted(ranked[kept:])]
        spot.children = [Spot(group, spot.depth + 1) for group in groups]
        spots += spot.children
        spare -= len(groups) - 1
        for child in spot.children:
            if len(child.nodes) == 1:
                heapq.heappush(waiting, (importance(child.nodes[0]), child))
    return spots
