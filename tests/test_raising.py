"""Subtree raising on tables large enough that most nodes are tried with only some of their rows."""

import numpy as np
import pytest

import ctree
import oracle
from ctree._engine.growing import grow
from ctree._engine.inputs import EncodedTable, Recipe, Training
from ctree._pruning.error_based import finish_c45

RECIPE = Recipe("entropy", True, "fractional", "gain_ratio", min_rows_split=0, min_cases=2)


def noisy_table(seed):
    random = np.random.default_rng(seed)
    X = random.integers(-4, 5, (400, 4)).astype(float)
    X[:, 3] += 4
    y = (np.sin(X).sum(axis=1) + random.normal(size=len(X)) > 0).astype(np.int32)
    return random, X, y


def training_of(X, y, levels=9):
    return Training(EncodedTable(X, len(X)), [0, 0, 0, levels], [False] * 4, y, 2)


@pytest.mark.parametrize("gaps", [0, 0.01])
@pytest.mark.parametrize("seed", range(3))
def test_few_gaps_among_complete_rows_are_pruned_as_by_the_oracle(seed, gaps):
    random, X, y = noisy_table(seed)
    X[random.random(X.shape) < gaps] = np.nan
    training = training_of(X, y)
    grown = grow(training, RECIPE)
    tree = finish_c45(grown, training, 0.25, True)
    root = oracle.finish_c45(oracle.grow(training, RECIPE), 0.25, True)
    np.testing.assert_allclose(tree.value, [node.rows.value for node in root.walk()], atol=1e-9)
    assert len(tree) != len(finish_c45(grown, training, 0.25, False))


@pytest.mark.parametrize("offset", [0.5, -(2**13), 2**13, -(2**15), 2**15])
def test_whole_numbers_are_pruned_alike_at_any_size(offset):
    _, X, y = noisy_table(0)
    near, far = (ctree.C45Classifier(mdl_correction=False).fit(X + by, y) for by in (0, offset))
    np.testing.assert_array_equal(far.tree_.value, near.tree_.value)
    np.testing.assert_array_equal(far.tree_.threshold, near.tree_.threshold + offset)


def test_rows_with_fewer_levels_than_the_tree_are_refused():
    _, X, y = noisy_table(0)
    grown = grow(training_of(X, y), RECIPE)
    with pytest.raises(ValueError, match="other levels"):
        finish_c45(grown, training_of(X, y, levels=2), 0.25, True)
