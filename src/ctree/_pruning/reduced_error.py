"""Quinlan's reduced-error pruning, against a validation set."""

import numpy as np

from ctree._engine.inputs import EncodedTable
from ctree._engine.predict import Router
from ctree._outcomes import Outcomes
from ctree._pruning.cost_complexity import misclassification
from ctree._pruning.held_out import HeldOut
from ctree._pruning.validation import DividedRows, nodes_to_cut
from ctree.tree import Tree


def reduce_error(tree: Tree, table: EncodedTable, outcomes: Outcomes) -> Tree:
    """From the bottom up, make a leaf wherever the rows are then predicted at least as well."""
    regression = outcomes.classes is None
    if not regression and outcomes.values.max() < 0:
        raise ValueError("y holds none of the model's classes. Pass labels as fit was given them.")
    values = outcomes.values.astype(np.float64)
    weights = np.ones(table.row_count) if outcomes.weights is None else outcomes.weights
    router = Router(tree)
    ends, divided = router.apply(table)
    whole = np.delete(np.arange(table.row_count), divided)
    answers = tree.value if regression else misclassification(tree)
    whole_rows = HeldOut(
        tree.parent, answers, ends[whole], values[whole], weights[whole], regression
    )
    divided_rows = DividedRows(
        tree, *router.spread(table.take(divided)), values[divided], weights[divided], regression
    )
    return tree.cut(nodes_to_cut(tree, *whole_rows.node_losses(), divided_rows))
