"""The top of the tree while the client grows it, and the sending of a block's rows down it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctree._data.columns import engine_numbers
from ctree._distributed.splits import Split
from ctree._distributed.tables import CLASSES, ROWS, WEIGHT
from ctree._distributed.tallies import Tally
from ctree._engine.inputs import EncodedTable, MissingRule, Part, Training
from ctree._engine.predict import Router
from ctree.tree import ARRAY_NAMES, BLEND, STOP, Floats, Integers, Tree, offsets_of


@dataclass(eq=False)
class Bud:
    """A node of the top."""

    # Known from its parent's split.
    depth: int
    size: float  # the rows that reach it, whole or in part
    weight: float
    share: float  # of a row that its parent divides

    # Known once a pass has counted it.
    tally: Tally | None = None  # without tables
    impurity: float = math.inf
    splits: list[Split] | None = None  # of each column that has one; None until they are searched

    split: Split | None = None
    families: dict[int, list[Bud]] = field(default_factory=dict)  # by the column split on

    @property
    def children(self) -> list[Bud]:
        """The buds under its present split."""
        return [] if self.split is None else self.families[self.split.column]

    def family_of(self, split: Split, negligible_share: float) -> list[Bud]:
        """Return the children that a split gives, with whatever is known of them already."""
        if split.column not in self.families:
            known, gaps = split.statistics[:-1], split.statistics[-1]
            missing_branch = split.candidate["missing_branch"]
            if missing_branch == BLEND:
                shares = known[:, WEIGHT] / known[:, WEIGHT].sum()
                shares[shares <= negligible_share] = 0
            else:
                shares = 1.0 * (np.arange(len(known)) == missing_branch)
            self.families[split.column] = [
                Bud(
                    self.depth + 1,
                    size=own[ROWS] + (share > 0) * gaps[ROWS],
                    weight=own[WEIGHT] + share * gaps[WEIGHT],
                    share=share,
                )
                for own, share in zip(known, shares, strict=True)
            ]
        return self.families[split.column]


def depth_first(root: Bud) -> Iterator[Bud]:
    """List the buds in the order of a ``Tree``'s nodes. Children are looked up after the visit."""
    waiting = [root]
    while waiting:
        yield (bud := waiting.pop())
        waiting += reversed(bud.children)


def assemble(
    root: Bud, missing: MissingRule, class_count: int, subtrees: Mapping[Bud, Tree]
) -> tuple[Tree, dict[Bud, int]]:
    """Return the tree under a bud, with finished subtrees for some leaves, and each bud's node."""
    pieces, numbers, node_count = [], {}, 0
    parents = {root: -1}
    for bud in depth_first(root):
        piece = subtrees[bud] if bud in subtrees else _node_of(bud, missing, class_count)
        pieces.append(replace(piece, parent=np.append(parents[bud], piece.parent[1:] + node_count)))
        parents.update(dict.fromkeys(bud.children, node_count))
        numbers[bud] = node_count
        node_count += len(piece)
    arrays: dict[str, Any] = {}
    for name in ARRAY_NAMES:
        parts = [getattr(piece, name) for piece in pieces]
        if name.endswith("_offsets"):
            arrays[name] = offsets_of(np.concatenate(list(map(np.diff, parts))))
        else:
            arrays[name] = np.concatenate(parts)
    return Tree(missing, **arrays), numbers


def signposts(root: Bud, missing: MissingRule) -> tuple[Tree, dict[Bud, int]]:
    """Return a tree that is good only for sending training rows down, and each bud's node."""
    tree, numbers = assemble(root, missing, 0, {})
    # Growth's own shares, in place of those that a finished tree works out from its weights.
    vars(tree)["share"] = np.array([bud.share for bud in numbers])
    return tree, numbers


def matrix_of(block: Training) -> NDArray[Any]:
    """Return a block's table, aligned: Dask lays the arrays of a message end to end."""
    return engine_numbers(np.asarray(block.table.columns))


class Placement:
    """Where the rows of one block end up in the top. ``part`` is the specimen's."""

    def __init__(self, block: Training, tree: Tree, part: Part) -> None:
        self.matrix = matrix_of(block)
        self.block, self.part = block, part
        rows, nodes, fractions = Router(tree).spread(EncodedTable(self.matrix, len(self.matrix)))
        nodes[fractions == 0] = len(tree)
        # The narrowest type lets NumPy sort by radix.
        order = nodes.astype(np.min_scalar_type(len(tree))).argsort(kind="stable")
        self.rows: Integers = rows[order]
        self.fractions: Floats = fractions[order]
        self.offsets = offsets_of(np.bincount(nodes, minlength=len(tree)))

    def rows_at(self, node: int, columns: slice = slice(None)) -> Training | None:
        """Return a copy of some columns of the rows at a leaf, or None if it has no rows."""
        span, block, part = slice(*self.offsets[node : node + 2]), self.block, self.part
        if not len(rows := self.rows[span]):
            return None
        if part.fractions is not None:
            part = part._replace(fractions=self.fractions[span].copy())
        return block._replace(
            table=EncodedTable(self.matrix.T[columns].take(rows, axis=1).T, len(rows)),
            level_counts=block.level_counts[columns],
            ordered=block.ordered[columns],
            outcome=block.outcome[rows],
            weights=None if block.weights is None else block.weights[rows],
            part=part,
        )


def _node_of(bud: Bud, missing: MissingRule, class_count: int) -> Tree:
    """Return the arrays of one node, with its test but without its children."""
    value, tally = np.zeros((1, max(class_count, 1))), bud.tally
    if tally is not None and class_count:
        value[0, tally.classes] = tally.total[CLASSES:]
    elif tally is not None:
        value[0] = tally.mean
    tests = [] if bud.split is None else [bud.split]
    found = (
        tests[0].candidate
        if tests
        else {"gain": 0.0, "missing_branch": STOP, "missing_weight": 0.0}
    )
    levels, branches = tests[0].listings if tests else np.empty((2, 0), np.intp)
    return Tree(
        missing,
        parent=np.array([-1], np.intp),
        row_count=np.array([bud.size if tally is None else tally.row_count], float),
        weight=np.array([bud.weight]),
        value=value,
        impurity=np.array([bud.impurity]),
        improvement=np.array([max(found["gain"], 0.0)]),
        missing_branch=np.array([found["missing_branch"]], np.intp),
        missing_weight=np.array([found["missing_weight"]]),
        test_offsets=np.array([0, len(tests)]),
        test_feature=np.array([test.column for test in tests], np.intp),
        test_shape=np.array([test.shape for test in tests], np.intp),
        test_threshold=np.array([test.candidate["threshold"] for test in tests], float),
        test_reversed=np.zeros(len(tests), bool),
        test_agreement=np.ones(len(tests)),
        test_adjusted_agreement=np.ones(len(tests)),
        level_offsets=np.array([0] + [len(levels)] * len(tests)),
        level_index=levels,
        level_branch=branches,
    )
