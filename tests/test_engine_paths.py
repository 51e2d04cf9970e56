"""No fast path changes a tree, on tables that are too large for the oracle."""

from itertools import product

import numpy as np
import pytest

from ctree._engine.growing import grow, grow_folds
from ctree._engine.inputs import EncodedTable, Training, Tuning
from ctree._engine.predict import Router
from ctree.tree import ARRAY_NAMES
from engine_support import RECIPES, assert_same_tree, draw_training, encoded, take

FORCED_PATHS = {
    "lists without blocks": (1, Tuning(table_values=0, block_rows=0)),
    "the most blocks": (1, Tuning(table_values=0, block_rows=1)),
    "blocks of several stretches": (1, Tuning(table_values=0, block_rows=2500)),
    "tables": (1, Tuning(table_values=10_000)),
    "threads": (3, Tuning(parallel_cells=5000)),
    "sorted from the root": (1, Tuning(sorted_rows=10**6)),
    "the most blocks from the root": (1, Tuning(table_values=0, block_rows=1, sorted_rows=10**6)),
    "long blocks from the root": (1, Tuning(table_values=0, block_rows=2500, sorted_rows=10**6)),
    "never sorted": (1, Tuning(table_values=0, sorted_rows=0)),
    "threads that sort midway": (3, Tuning(parallel_cells=2000, sorted_rows=1500)),
}


@pytest.mark.parametrize("weighted", [False, True], ids=["unweighted", "weighted"])
@pytest.mark.parametrize("class_count", [2, 5, 14])  # each is counted in its own way
@pytest.mark.parametrize("name", RECIPES)
def test_no_path_or_row_order_changes_a_mid_sized_tree(name, class_count, weighted):
    random = np.random.default_rng([list(RECIPES).index(name), class_count, weighted])
    recipe = RECIPES[name]._replace(max_depth=4 if RECIPES[name].multiway else 7)
    _, training = draw_training(random, recipe, 6000, class_count, weighted=weighted)
    expected = grow(training, recipe)
    assert len(expected) > 15
    for path, (threads, tuning) in FORCED_PATHS.items():
        assert_same_tree(grow(training, recipe, threads, tuning=tuning), expected, path)
    assert_same_tree(grow(take(training, random.permutation(6000)), recipe), expected, "shuffled")


@pytest.mark.parametrize("min_rows_leaf", [1, 3000])
@pytest.mark.parametrize("name", ["id3-fractional", "gini", "squared_error"])
def test_no_path_changes_a_tree_whose_positions_outgrow_16_bits(name, min_rows_leaf):
    random = np.random.default_rng(list(RECIPES).index(name))
    recipe = RECIPES[name]._replace(max_depth=5, min_rows_leaf=min_rows_leaf)
    _, training = draw_training(random, recipe, 150_000)
    expected = grow(training, recipe)
    assert len(expected) > 15
    for path in ("sorted from the root", "never sorted", "threads"):
        threads, tuning = FORCED_PATHS[path]
        assert_same_tree(grow(training, recipe, threads, tuning=tuning), expected, path)


@pytest.mark.parametrize("name", RECIPES)
def test_threads_change_not_even_a_last_digit(name):
    """The columns are keyed, mostly zero and so sorted from the root, constant, and coded."""
    random = np.random.default_rng(list(RECIPES).index(name))
    X = random.normal(size=(20_000, 9))
    signal = X.sum(axis=1) + random.normal(size=len(X))
    X[:, 3:7], X[:, 7], X[:, 8] = X[:, 3:7].clip(0), 1, X[:, 8].round()
    recipe, weights = RECIPES[name]._replace(max_depth=6), random.lognormal(size=len(X))
    outcome = (signal, 0) if recipe.impurity == "squared_error" else (signal > 0, 2)
    training = Training(encoded(X), [0] * 9, [False] * 9, *outcome, weights)
    one, *others = (
        grow(training, recipe, threads, tuning=Tuning(parallel_cells=3000)) for threads in (1, 2, 5)
    )
    assert_same_tree(one, grow(training, recipe, tuning=Tuning(sorted_rows=len(X))))
    for tree, field in product(others, ARRAY_NAMES):
        np.testing.assert_array_equal(getattr(tree, field), getattr(one, field), field)


@pytest.mark.parametrize("max_leaf_nodes", [None, 400])
def test_children_made_in_batches_get_their_share_of_the_divided_rows(max_leaf_nodes):
    """Forty copies of the rows with gaps would dwarf the parent, so they are not made at once."""
    random = np.random.default_rng(0)
    levels, numbers = random.integers(40, size=2000), random.normal(size=2000)
    labels = ((levels % 2 == 1) ^ (numbers > 1)).astype(np.int32)
    gaps = random.random(2000) < 0.3
    table = encoded(np.column_stack([np.where(gaps, np.nan, levels), numbers]))
    training = Training(table, [40, 0], [False, False], labels, 2)
    recipe = RECIPES["id3-fractional"]._replace(max_depth=3, max_leaf_nodes=max_leaf_nodes)
    tree = grow(training, recipe)

    known = np.zeros((40, 2))
    np.add.at(known, (levels[~gaps], labels[~gaps]), 1)
    divided = np.outer(known.sum(axis=1) / known.sum(), np.bincount(labels[gaps]))
    np.testing.assert_allclose(tree.value[tree.parent == 0], known + divided)
    for path, (threads, tuning) in FORCED_PATHS.items():
        assert_same_tree(grow(training, recipe, threads, tuning=tuning), tree, path)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("weighted", [False, True], ids=["unweighted", "weighted"])
@pytest.mark.parametrize("name", RECIPES)
def test_a_fold_grows_the_tree_of_its_rows(name, weighted, threads):
    random = np.random.default_rng([list(RECIPES).index(name), weighted])
    recipe = RECIPES[name]._replace(max_depth=5, min_weight_fraction_leaf=0.002)
    _, training = draw_training(random, recipe, 2000, weighted=weighted)
    masks = [random.random(2000) < share for share in (0.9, 0.2)]
    tuning = Tuning(parallel_cells=2000)
    *folds, whole = grow_folds(training, recipe, [*masks, None], threads, tuning=tuning)
    assert_same_tree(whole, grow(training, recipe))
    for mask, fold in zip(masks, folds, strict=True):
        expected = grow(take(training, np.flatnonzero(mask)), recipe)
        if recipe.missing != "surrogate":  # a fold lacks the surrogates that no row needs
            assert_same_tree(fold, expected)
        np.testing.assert_allclose(fold.value, expected.value, atol=1e-9)
        np.testing.assert_equal(
            Router(fold).apply(training.table), Router(expected).apply(training.table)
        )


@pytest.mark.parametrize("name", RECIPES)
def test_no_usable_column_gives_one_leaf(name):
    recipe = RECIPES[name]
    table = EncodedTable([None, None], 40)
    class_count = 0 if recipe.impurity == "squared_error" else 2
    training = Training(table, [0, 3], [False, False], np.arange(40) % 2, class_count)
    tuning = Tuning(parallel_cells=0)
    for tree in (grow(training, recipe, 2, tuning=tuning), *grow_folds(training, recipe, [None])):
        assert tree.row_count.tolist() == [40]
        assert Router(tree).apply(table)[0].tolist() == [0] * 40


@pytest.mark.parametrize("impurity", ["gini", "entropy"])
@pytest.mark.parametrize("class_count", [250, 251, 600])  # around the most that lanes can count
def test_very_many_classes_grow_the_tree_of_weighted_rows(class_count, impurity):
    random = np.random.default_rng(class_count)
    X = random.normal(size=(1500, 6))
    labels = (X[:, 3] + random.normal(size=1500)).argsort().argsort() * class_count // 1500
    training = Training(EncodedTable(X, 1500), [0] * 6, [False] * 6, labels, class_count)
    recipe = RECIPES["gini"]._replace(impurity=impurity, max_depth=5)
    assert_same_tree(grow(training, recipe), grow(training._replace(weights=np.ones(1500)), recipe))
