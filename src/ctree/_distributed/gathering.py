"""Send the rows of each small node to one worker, where the engine finishes its subtree."""

from typing import Any, NamedTuple

import numpy as np
from dask import config
from numpy.typing import NDArray

from ctree import _parameters as check
from ctree._distributed.blocks import Blocks
from ctree._distributed.cluster import collate, for_each, log, pack, regroup, results
from ctree._distributed.levels import Grower
from ctree._distributed.top import Bud, Placement, assemble, signposts
from ctree._engine.growing import grow
from ctree._engine.inputs import MAX_ROWS, EncodedTable, Part, Recipe, Training
from ctree._pruning.raising import simplify
from ctree.tree import Floats, Tree

_SETTING = "ctree.gather-rows"
_BYTES_PER_CELL = 20  # as it arrives, once joined, and in the engine's index
_BYTES_PER_ROW = 200  # the engine's scratch, and the row's part of a fully grown tree


class Pruning(NamedTuple):
    """C4.5's settings."""

    confidence: float | None
    subtree_raising: bool


class Subtree(NamedTuple):
    """What a worker makes of a node."""

    tree: Tree
    grown_errors: float  # on its training rows before C4.5 pruned it


def leaf_errors(tree: Tree) -> Floats:
    """Return the training weight that each leaf gets wrong, and 0 for the other nodes."""
    return np.asarray((tree.weight - tree.value.max(axis=1)) * tree.is_leaf)


def chosen_gather_rows() -> int | None:
    """Return the most rows to gather, if Dask's configuration says."""
    return check.limit(_SETTING, config.get(_SETTING, None), 0)


def affordable_rows(blocks: Blocks) -> int:
    """Return the most rows from which one task can grow a tree within its share of the memory."""
    row_bytes = _BYTES_PER_ROW + _BYTES_PER_CELL * len(blocks.schema.features)
    return min(blocks.capacity.task_bytes // row_bytes, MAX_ROWS)


def gather(
    grower: Grower, buds: list[Bud], gather_rows: int, pruning: Pruning | None
) -> dict[Bud, Subtree]:
    """Finish the subtrees of some buds. One that has been grown already is only pruned."""
    recipe, specimen = grower.recipe, grower.specimen
    starts = {
        bud: assemble(bud, recipe.missing, specimen.class_count, {})[0] if bud.split else bud.depth
        for bud in buds
    }
    for bud in buds:
        bud.split = None
    tree, numbers = signposts(grower.root, recipe.missing)
    row_count = sum(bud.size for bud in buds)
    bundle_rows = min(gather_rows, row_count / grower.blocks.capacity.threads)
    bundles = pack(((numbers[bud], bud.size) for bud in buds), bundle_rows)
    pieces = regroup(
        for_each(deal, grower.blocks.parts, tree, bundles, specimen.part), len(bundles)
    )
    by_node = {numbers[bud]: start for bud, start in starts.items()}
    finished = collate(results(*for_each(finish, pieces, by_node, recipe, pruning)))
    log.info("gathered nodes=%d rows=%d", len(buds), row_count)
    return {bud: finished[numbers[bud]][0] for bud in buds}


# The rest runs on the workers.


def deal(
    block: Training | None, tree: Tree, bundles: list[list[int]], part: Part
) -> list[dict[int, Training]]:
    """Return a block's rows at the nodes of each bundle."""
    if block is None:
        return [{} for _ in bundles]
    placement = Placement(block, tree, part)
    return [
        {node: rows for node in nodes if (rows := placement.rows_at(node))} for nodes in bundles
    ]


def finish(
    pieces: list[dict[int, Training]],
    starts: dict[int, Tree | int],
    recipe: Recipe,
    pruning: Pruning | None,
) -> dict[int, Subtree]:
    """Finish each node of a bundle. Its start is its depth, or its subtree as grown."""
    return {
        node: _finish_node(_joined(parts), starts[node], recipe, pruning)
        for node, parts in collate(pieces).items()
    }


def _finish_node(
    rows: Training, start: Tree | int, recipe: Recipe, pruning: Pruning | None
) -> Subtree:
    if isinstance(start, Tree):
        tree = start
    else:
        tree = grow(rows, recipe._replace(max_depth=recipe.max_depth and recipe.max_depth - start))
    if pruning is None:
        return Subtree(tree, 0.0)
    return Subtree(simplify(tree, rows, *pruning), float(leaf_errors(tree).sum()))


def _joined(parts: list[Training]) -> Training:
    first, outcome = parts[0], np.concatenate([part.outcome for part in parts])
    columns = np.concatenate([np.asarray(part.table.columns).T for part in parts], axis=1)
    fractions = _end_to_end([part.part and part.part.fractions for part in parts])
    return first._replace(
        table=EncodedTable(columns.T, len(outcome)),
        outcome=outcome,
        weights=_end_to_end([part.weights for part in parts]),
        part=first.part and first.part._replace(fractions=fractions),
    )


def _end_to_end(arrays: Any) -> NDArray[Any] | None:
    return None if arrays[0] is None else np.concatenate(arrays)
