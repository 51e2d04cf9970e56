"""Columns in which one value has most of the rows take short cuts, and give the same trees."""

import numpy as np
import pytest

import oracle
from ctree._engine.growing import grow, grow_folds
from ctree._engine.inputs import EncodedTable, Training, Tuning
from ctree._engine.predict import Router
from engine_support import RECIPES, assert_same_tree, encoded, take
from test_oracle import PATHS, assert_same_trees, settle_like

PLAIN = Tuning(table_values=0, block_rows=0, sorted_rows=10**6)  # no sparse list, and no bin


def draw_columns(random, count):
    def piled(value, share):
        return np.where(random.random(count) < share, value, random.normal(size=count))

    def with_gaps(column):
        return np.where(random.random(count) < 0.15, np.nan, column)

    level = np.minimum(random.geometric(0.4, count) - 1, 3)
    return [
        random.random(count) < 0.5,  # two levels of a category
        *(level == each for each in range(4)),
        np.where(random.random(count) < 0.9, 7.5, -2),
        np.full(count, 3),
        with_gaps(random.random(count) < 0.3),
        np.maximum(piled(0, 0.3), 0),
        np.minimum(piled(0, 0.1), 0),
        piled(0.25, 0.5),
        with_gaps(piled(0, 0.6)),
        piled(1 + 1e-12 * random.integers(2, size=count), 0.5),  # two values with one key
        piled(random.integers(3, size=count), 0.8),  # too many piles for bins
    ]


def draw_training(random, recipe, count, weighted):
    X = np.column_stack(draw_columns(random, count)).astype(float)
    known = np.nan_to_num(X)
    effects = (known > np.median(known, axis=0)) @ random.normal(size=X.shape[1])
    outcome, class_count = effects + known[:, 8:].sum(axis=1) + random.normal(size=count), 0
    if recipe.impurity != "squared_error":
        class_count = int(random.choice([2, 4]))
        outcome = outcome.argsort().argsort() * class_count // count
    weights = random.lognormal(size=count) if weighted else None
    level_counts = [2] + [0] * (X.shape[1] - 1)
    return Training(encoded(X), level_counts, [False] * X.shape[1], outcome, class_count, weights)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("weighted", [False, True], ids=["unweighted", "weighted"])
@pytest.mark.parametrize("name", RECIPES)
def test_every_path_grows_the_oracles_tree(name, weighted, seed):
    random = np.random.default_rng([list(RECIPES).index(name), weighted, seed])
    recipe = RECIPES[name]._replace(max_depth=6)
    if not recipe.multiway:
        recipe = recipe._replace(min_rows_leaf=[1, 1, 6][seed])
    training = draw_training(random, recipe, 130, weighted)
    trees = {
        path: grow(training, recipe, threads, tuning=tuning)
        for path, (threads, tuning) in PATHS.items()
    }
    assert_same_trees(trees, oracle.grow(training, recipe, settle_like(trees["as tuned"])), recipe)


@pytest.mark.parametrize("row_count", [9000, 80_000])  # the longer must be ranked on the way down
@pytest.mark.parametrize("weighted", [False, True], ids=["unweighted", "weighted"])
@pytest.mark.parametrize("name", RECIPES)
def test_a_large_tree_is_that_of_plain_lists(name, weighted, row_count):
    random = np.random.default_rng([list(RECIPES).index(name), weighted])
    recipe = RECIPES[name]._replace(max_depth=7)
    training = draw_training(random, recipe, row_count, weighted)
    expected = grow(training, recipe, tuning=PLAIN)
    assert len(expected) > 50
    for threads, tuning in [(1, Tuning()), (3, Tuning()), (1, Tuning(sorted_rows=0))]:
        assert_same_tree(grow(training, recipe, threads, tuning=tuning), expected)


@pytest.mark.parametrize("name", ["id3-fractional", "gini", "squared_error"])
def test_a_short_fold_of_a_long_table_grows_the_tree_of_its_rows(name):
    random = np.random.default_rng(list(RECIPES).index(name))
    recipe = RECIPES[name]._replace(max_depth=6)
    training = draw_training(random, recipe, 70_000, weighted=False)
    mask = random.random(70_000) < 0.3
    (fold,) = grow_folds(training, recipe, [mask])
    assert_same_tree(fold, grow(take(training, np.flatnonzero(mask)), recipe, tuning=PLAIN))


@pytest.mark.parametrize("seed", range(30))
def test_a_flag_wins_its_tie_even_if_its_rare_rows_are_far_the_heavier(seed):
    rows = np.arange(400)
    flag = (rows >= 300).astype(float)
    weights = np.where(flag, 1e6, 1) * np.random.default_rng(seed).uniform(1, 2, 400)
    training = Training(encoded(np.c_[flag, -rows]), [0, 0], [False, False], flag, 0, weights)
    assert grow(training, RECIPES["squared_error"]).test_feature.tolist() == [0]


def test_a_lone_value_that_shares_the_key_of_a_later_pile_is_parted_from_it():
    column = np.arange(10_000.0) % 5000 + 2
    column[0], column[1], column[3000:7000] = 0, 1, 1 + 1e-12
    training = Training(EncodedTable([column], 10_000), [0], [False], column > 1, 2)
    tree = grow(training, RECIPES["gini"], tuning=Tuning(sorted_rows=0))
    assert tree.row_count.tolist() == [10_000, 2, 9998]


@pytest.mark.parametrize("sorted_rows", [0, None])
@pytest.mark.parametrize("stray", [12.34 + 1e-9, 12.35, 1e7 + 0.01, 1e39, 1e305])
def test_a_stray_among_prices_is_parted_from_its_neighbour(stray, sorted_rows):
    """The rows from which the decimals are guessed hold neither of the two."""
    column = np.random.default_rng(0).uniform(0, 99, 10_000).round(2)
    column[[7001, 9001, 9002]] = 12.34, 1e7, stray
    training = Training(EncodedTable([column], 10_000), [0], [False], column >= stray, 2)
    tree = grow(training, RECIPES["gini"], tuning=Tuning(sorted_rows=sorted_rows))
    assert tree.row_count.tolist() == [10_000, (column < stray).sum(), (column >= stray).sum()]


@pytest.mark.parametrize("seed", range(30))
def test_a_flag_wins_its_tie_among_weighted_classes(seed):
    rows, random = np.arange(400), np.random.default_rng(seed)
    flag = (rows >= 390).astype(float)
    weights = np.where(flag, 499, 1) * random.uniform(1, 2, 400)
    for X in np.c_[flag, -rows], np.c_[-rows, flag]:
        training = Training(encoded(X), [0, 0], [False, False], flag, 2, weights)
        for name in "gini", "id3-learn":
            assert grow(training, RECIPES[name]).test_feature.tolist() == [0]


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize("weight", [0.1, 1e6 / 3])
@pytest.mark.parametrize("count", [500, 2000, 20_000, 100_000])
def test_equal_weights_whose_sums_drift_do_not_break_a_tie_in_entropy(count, weight, noise):
    random = np.random.default_rng(count)
    for share in 0.1, 0.5, 0.9:
        flag = random.random(count) < share
        labels, blurred = flag ^ (random.random(count) < noise), flag + random.random(count) / 2
        for X in np.c_[flag, blurred], np.c_[blurred, flag]:
            training = Training(encoded(X), [0, 0], [False] * 2, labels, 2, np.full(count, weight))
            tree = grow(training, RECIPES["id3-learn"]._replace(max_depth=1))
            assert tree.test_feature.tolist() == [0] or tree.row_count[2] != flag.sum()


@pytest.mark.parametrize("table_values", [1, 7, 8, 9, 40, 600])
@pytest.mark.parametrize("stranger", [0.5, -1e-300, np.nan, np.inf, 2.0**52, -(2.0**52), 2.0**32])
def test_whole_numbers_are_told_apart_on_both_sides_of_their_range(stranger, table_values):
    """The range's ends are powers of two, and the stranger comes only after many whole rows."""
    for values in ([-9, -8, -7, 0, 23, 24, 25], [-1, 0, 1, 2, 3, 4, 5, 6], range(-70, 200)):
        column = np.append(np.resize(values, 1000), [stranger, *values])
        places = np.unique(column, return_inverse=True)[1].astype(float)
        table = EncodedTable([column], len(column))
        training = Training(table, [0], [False], places, 0)
        tree = grow(training, RECIPES["squared_error"], tuning=Tuning(table_values=table_values))
        assert tree.value[Router(tree).apply(table)[0], 0].tolist() == places.tolist()
