"""The smallest nodes are grown as twigs, and give the oracle's splits, ties and thresholds."""

from itertools import product

import numpy as np
import pytest

import oracle
from ctree._engine.growing import grow
from ctree._engine.inputs import Training, Tuning
from engine_support import RECIPES, assert_same_tree, encoded
from test_oracle import assert_same_trees, settle_like

NO_TWIGS = Tuning(table_values=0, sorted_rows=0)  # a twig needs sorted or sparse lists
WITH_TWIGS = {
    "sorted": Tuning(table_values=0),
    "sparse by codes": Tuning(table_values=100),
    "sparse above a pile": Tuning(table_values=2, sorted_rows=12),
}
LIMITS = [
    {},
    {"max_depth": 5},
    {"min_rows_split": 4},
    {"min_rows_leaf": 2},
    {"min_weight_fraction_leaf": 0.03},
    {"min_impurity_decrease": 0.01},
]
NAMES = ["id3-fractional", "id3-learn", "gini", "squared_error"]


def draw_training(random, recipe, count, has_category):
    """A category allows twigs only where its list is sparse."""

    def mostly_zero(values):
        return values * (random.random(count) < 0.2)

    columns = [
        random.integers(2, size=count),  # the category's two levels
        random.random(count) < 0.8,
        mostly_zero(random.integers(-2, 3, count)),
        mostly_zero(random.lognormal(size=count)),
        random.integers(4, size=count),
        np.where(random.random(count) < 0.03, np.nan, random.normal(size=count).round(1)),
    ]
    order = random.permutation(len(columns))
    X, level_counts = (
        np.column_stack(columns)[:, order],
        np.where(order, 0, 2 * has_category).tolist(),
    )
    class_count = 0 if recipe.impurity == "squared_error" else int(random.choice([2, 3, 12]))
    outcome = random.integers(class_count or 9, size=count) * (1 if class_count else 0.1)
    weights = [None, None, random.choice([0.1, 0.7, 2.3], count)][random.integers(3)]
    return Training(encoded(X), level_counts, [False] * len(order), outcome, class_count, weights)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("limits", LIMITS, ids=lambda limits: next(iter(limits), "full"))
@pytest.mark.parametrize("name", NAMES)
def test_twigs_grow_the_oracles_tree(name, limits, seed):
    random = np.random.default_rng([NAMES.index(name), LIMITS.index(limits), seed])
    recipe = RECIPES[name]._replace(**limits)
    if recipe.multiway:  # only CART has this limit
        recipe = recipe._replace(min_rows_leaf=1)
    training = draw_training(random, recipe, [8, 25, 60, 60][seed], has_category=seed == 3)
    trees = {path: grow(training, recipe, tuning=tuning) for path, tuning in WITH_TWIGS.items()}
    assert_same_trees(trees, oracle.grow(training, recipe, settle_like(trees["sorted"])), recipe)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", NAMES)
def test_twigs_do_not_change_a_large_full_tree(name, seed):
    random = np.random.default_rng([NAMES.index(name), seed])
    training = draw_training(random, RECIPES[name], 3000, has_category=name == "gini")
    expected = grow(training, RECIPES[name], tuning=NO_TWIGS)
    assert len(expected) > 1000
    for threads, tuning in [(1, Tuning()), (3, Tuning(parallel_cells=500))]:
        assert_same_tree(grow(training, RECIPES[name], threads, tuning=tuning), expected)


@pytest.mark.parametrize("table_values", [0, 2])
def test_the_first_column_wins_among_all_the_ways_to_divide_eight_rows(table_values):
    """Each way is there twice, the second time turned round."""
    X = np.array(list(product([0.0, 1.0], repeat=8))).T
    for column in range(1, 255):
        training = Training(encoded(X), [0] * 256, [False] * 256, X[:, column], 2)
        tree = grow(training, RECIPES["gini"], tuning=Tuning(table_values=table_values))
        assert tree.test_feature.tolist() == [min(column, 255 - column)]


def test_a_far_outlier_in_a_twig_does_not_blur_the_other_rows():
    X = np.array([[0.0, 1, 2, 3, 4], [0, 1, 3, 2, 4]]).T
    training = Training(encoded(X), [0, 0], [False] * 2, np.array([0, 0, 1e-9, 0, 1e15]), 0)
    tree = grow(training, RECIPES["squared_error"])
    assert (tree.test_feature.tolist(), tree.test_threshold.tolist()) == ([0, 1], [3.5, 2.5])
