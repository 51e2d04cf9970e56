"""A whole fit on a Dask table."""

from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from ctree import _parameters as check
from ctree._distributed.cluster import for_each, reduce, results
from ctree._distributed.gathering import (
    Pruning,
    Subtree,
    affordable_rows,
    chosen_gather_rows,
    gather,
    leaf_errors,
)
from ctree._distributed.levels import Grower
from ctree._distributed.reading import load, survey
from ctree._distributed.top import Bud, assemble, depth_first, matrix_of
from ctree._engine.inputs import Training
from ctree._estimator import TreeEstimator
from ctree._job import Progress, progress_bar
from ctree._pruning.cost_complexity import weakest_links
from ctree._pruning.error_based import values_below_thresholds
from ctree._pruning.raising import simplify
from ctree.c45 import C45Classifier
from ctree.cart import _CART
from ctree.tree import Floats, Tree


def fit(model: TreeEstimator, X: Any, y: Any, sample_weight: Any) -> None:
    """Give the model the tree that the same rows would give it in memory."""
    alpha, pruning, gather_rows = _alpha_of(model), _pruning_of(model), chosen_gather_rows()
    model._recipe_for(row_count=1, feature_count=1)  # checks the other parameters before any work
    found = survey(model, X, y, sample_weight)
    recipe = model._recipe_for(found.row_count, len(found.schema.features))
    grower = Grower(load(model, found), recipe)
    if gather_rows is None:
        gather_rows = affordable_rows(grower.blocks)
    with progress_bar(type(model).__name__) if model.verbose else nullcontext() as progress:
        tree = _grow(grower, gather_rows, pruning, progress)
    tree = replace(tree, test_feature=found.features[tree.test_feature])
    if alpha:
        tree = weakest_links(tree, model._cost()).prune(alpha)
    further = {} if alpha is None else {"ccp_alpha_": alpha, "pruning_table_": None}
    model._adopt(tree, found.schema, found.weighing.classes, **further)


def _alpha_of(model: TreeEstimator) -> float | None:
    """Return CART's ``ccp_alpha``, and refuse the options that need all the rows in one place."""
    if not isinstance(model, _CART):
        return None
    if isinstance(alpha := model._checked_alpha(), str):
        raise check.refusal("ccp_alpha", alpha, "a number when X is a Dask collection")
    if model.missing == "surrogate":
        raise check.refusal("missing", model.missing, "'learn' when X is a Dask collection")
    if model.max_features is not None:
        raise check.refusal("max_features", model.max_features, "None when X is a Dask collection")
    model._cost()
    return alpha


def _pruning_of(model: TreeEstimator) -> Pruning | None:
    if not isinstance(model, C45Classifier):
        return None
    return Pruning(
        model._checked_confidence(), check.flag("subtree_raising", model.subtree_raising)
    )


def _grow(
    grower: Grower, gather_rows: int, pruning: Pruning | None, progress: Progress | None
) -> Tree:
    if grower.recipe.max_leaf_nodes is None or grower.root.size <= gather_rows:
        buds = grower.grow(gather_rows, progress)
    else:
        # Subtrees compete for the leaves, so none can be grown apart. Raising still needs rows.
        grower.grow(0, progress)
        raises = pruning is not None and pruning.confidence is not None and pruning.subtree_raising
        buds = _small_subtrees(grower.root, gather_rows) if raises else []
    subtrees = gather(grower, buds, gather_rows, pruning) if buds else {}
    trees = {bud: subtree.tree for bud, subtree in subtrees.items()}
    tree, numbers = assemble(grower.root, grower.recipe.missing, grower.specimen.class_count, trees)
    if pruning is None:
        return tree
    errors = _grown_errors(tree, {numbers[bud]: subtrees[bud] for bud in subtrees})
    tree = simplify(
        tree, grower.specimen, pruning.confidence, subtree_raising=False, leaf_errors=errors
    )
    (thresholds,) = results(reduce(highest, for_each(lower_thresholds, grower.blocks.parts, tree)))
    return replace(tree, test_threshold=thresholds.copy())  # it may have arrived unaligned


def _small_subtrees(root: Bud, gather_rows: int) -> list[Bud]:
    """Return the highest inner nodes that have at most so many rows."""
    large = (bud for bud in depth_first(root) if bud.size > gather_rows)
    return [
        bud for parent in large for bud in parent.children if bud.split and bud.size <= gather_rows
    ]


def _grown_errors(tree: Tree, subtrees: dict[int, Subtree]) -> Floats:
    """Return each leaf's errors, but for a pruned subtree those that it had, at its root."""
    errors = leaf_errors(tree)
    for node, subtree in subtrees.items():
        errors[node : tree.subtree_end[node]] = 0
        errors[node] = subtree.grown_errors
    return errors


# The rest runs on the workers.


def lower_thresholds(block: Training | None, tree: Tree) -> Floats:
    """Return the block's nearest value below each of C4.5's thresholds."""
    if block is None:
        return np.full(len(tree.test_threshold), -np.inf)
    return values_below_thresholds(tree, block.table._replace(columns=matrix_of(block)))


def highest(parts: list[Floats]) -> Floats:
    """Return the highest of the parts' values for each threshold."""
    return np.asarray(np.max(parts, axis=0))
