"""Recipes and random training rows for the tests that call the engine directly."""

import numpy as np

from ctree._engine.inputs import EncodedTable, Recipe, Training
from ctree.tree import ARRAY_NAMES
from random_tables import random_table

GINI = Recipe("gini", False, "learn")
RECIPES = {
    "id3-fractional": Recipe("entropy", True, "fractional"),
    "id3-learn": Recipe("entropy", True, "learn"),
    "c45": Recipe("entropy", True, "fractional", "gain_ratio", min_cases=2, mdl_correction=True),
    "gini": GINI,
    "entropy-surrogate": Recipe("entropy", False, "surrogate"),
    "squared_error": Recipe("squared_error", False, "learn"),
    "squared_error-surrogate": Recipe("squared_error", False, "surrogate"),
}


def encoded(X):
    return EncodedTable(X, len(X))


def draw_training(random, recipe, row_count, class_count=3, *, weighted=False, gaps=0.1):
    """Draw a table with every kind of column."""
    if recipe.impurity == "squared_error":
        class_count = 0
    table = random_table(random, row_count, class_count, gaps=gaps)
    while not (any(table.ordered) and 0 < table.level_counts.count(0) < table.ordered.count(False)):
        table = random_table(random, row_count, class_count, gaps=gaps)
    weights = random.lognormal(size=row_count) if weighted else None
    return table, Training(
        encoded(table.X), table.level_counts, table.ordered, table.y, class_count, weights
    )


def take(training, rows):
    weights = None if training.weights is None else training.weights[rows]
    return training._replace(
        table=training.table.take(rows), outcome=training.outcome[rows], weights=weights
    )


def assert_same_tree(tree, expected, message=""):
    for name in ARRAY_NAMES:
        np.testing.assert_allclose(
            getattr(tree, name), getattr(expected, name), 1e-9, 1e-9, err_msg=f"{name} {message}"
        )
