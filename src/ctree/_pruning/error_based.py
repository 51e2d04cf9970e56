"""What C4.5 does to a grown tree: collapse it, prune it, and move its thresholds onto the data."""

from dataclasses import replace

import numpy as np

from ctree._engine.inputs import EncodedTable, Training
from ctree._pruning.raising import simplify
from ctree._pruning.repeats import with_few_repeats
from ctree.tree import Floats, Shape, Tree


def finish_c45(
    tree: Tree, training: Training, confidence: float | None, subtree_raising: bool
) -> Tree:
    """Return C4.5's tree, given the one grown on these rows. No confidence means no pruning."""
    tree = simplify(tree, training, confidence, subtree_raising)
    return replace(tree, test_threshold=values_below_thresholds(tree, training.table))


def values_below_thresholds(tree: Tree, table: EncodedTable) -> Floats:
    """Lower each threshold to the nearest training value, which reroutes no training row."""
    thresholds = tree.test_threshold.copy()
    cut_features = np.where(tree.test_shape == Shape.LEVELS, -1, tree.test_feature)
    for feature in tree.used_features:
        tests = (cut_features == feature).nonzero()[0]
        if len(tests):
            values = with_few_repeats(table, feature)
            values.sort()
            below = values.searchsorted(thresholds[tests], "right")
            # Only a part of the table can lack a value below a threshold.
            thresholds[tests] = np.where(below, values[below - 1], -np.inf)
    return thresholds
