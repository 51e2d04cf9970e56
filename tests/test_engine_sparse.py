"""Lists that leave out a column's common value give the same trees as whole ones."""

import numpy as np
import pytest

import oracle
from ctree._engine.growing import grow, grow_folds
from ctree._engine.inputs import EncodedTable, Training, Tuning
from engine_support import RECIPES, assert_same_tree, encoded, take
from test_oracle import PATHS, assert_same_trees, settle_like

SPARSE_LISTS, WHOLE_LISTS = Tuning(panel=False), Tuning(table_values=0)
NAMES = [name for name, recipe in RECIPES.items() if recipe.missing != "fractional"]


def draw_training(random, recipe, count, weighted=False):
    def mostly(common, values, share=0.85):
        return np.where(random.random(count) < share, common, values)

    def with_gaps(values):
        return mostly(values, np.nan, 0.97)

    amounts = random.lognormal(size=(4, count))
    X = np.column_stack([
        with_gaps(random.random(count) < 0.1),  # two levels of a category
        random.poisson(0.15, count),
        with_gaps(random.poisson(0.1, count)),
        mostly(0, random.integers(-2, 3, count)) * random.choice([-1.0, 1.0], count),  # with -0.0
        mostly(5, random.integers(5, size=count)),
        mostly(0, amounts[0]),
        mostly(-3, amounts[1].round(2), 0.6),
        mostly(0, 1 + 1e-12 * random.integers(9000, size=count)),  # many values with one key
        mostly(0, random.integers(-100, 100, count)),
        mostly(1, amounts[2]),  # lower values and gaps keep these two whole
        with_gaps(mostly(0, amounts[3])),
    ])  # fmt: skip
    known = np.nan_to_num(X, nan=1).argsort(axis=0).argsort(axis=0) / count
    outcome, class_count = known @ random.normal(size=X.shape[1]) + random.random(count) / 4, 0
    if recipe.impurity != "squared_error":
        class_count = int(random.choice([2, 4, 14]))
        outcome = outcome.argsort().argsort() * class_count // count
    weights = random.uniform(0.1, 3, count) if weighted else None
    level_counts = [2] + [0] * (X.shape[1] - 1)
    return Training(encoded(X), level_counts, [False] * X.shape[1], outcome, class_count, weights)


@pytest.mark.parametrize("min_rows_leaf", [1, 4])
@pytest.mark.parametrize("weighted", [False, True], ids=["unweighted", "weighted"])
@pytest.mark.parametrize("name", NAMES)
def test_every_path_grows_the_oracles_tree(name, weighted, min_rows_leaf):
    random = np.random.default_rng([NAMES.index(name), weighted, min_rows_leaf])
    recipe = RECIPES[name]._replace(max_depth=12)
    if not recipe.multiway:  # only CART has this limit
        recipe = recipe._replace(min_rows_leaf=min_rows_leaf)
    training = draw_training(random, recipe, 130, weighted)
    trees = {
        path: grow(training, recipe, threads, tuning=tuning._replace(panel=False))
        for path, (threads, tuning) in PATHS.items()
    }
    assert_same_trees(trees, oracle.grow(training, recipe, settle_like(trees["as tuned"])), recipe)


@pytest.mark.parametrize(("row_count", "max_depth"), [(3000, None), (9000, None), (80_000, 10)])
@pytest.mark.parametrize("weighted", [False, True], ids=["unweighted", "weighted"])
@pytest.mark.parametrize("name", NAMES)
def test_a_large_tree_is_that_of_whole_lists(name, weighted, row_count, max_depth):
    random = np.random.default_rng([NAMES.index(name), weighted])
    recipe = RECIPES[name]._replace(max_depth=max_depth)
    training = draw_training(random, recipe, row_count, weighted)
    expected = grow(training, recipe, tuning=WHOLE_LISTS)
    assert len(expected) > 200
    for threads in 1, 3:
        assert_same_tree(grow(training, recipe, threads, tuning=SPARSE_LISTS), expected)


@pytest.mark.parametrize("share", [0.3, 0.97])  # the fold is short, and long
@pytest.mark.parametrize("name", ["gini", "squared_error"])
def test_a_fold_of_a_long_table_grows_the_tree_of_its_rows(name, share):
    random = np.random.default_rng(NAMES.index(name))
    recipe = RECIPES[name]._replace(max_depth=9)
    training = draw_training(random, recipe, 70_000)
    mask = random.random(70_000) < share
    (fold,) = grow_folds(training, recipe, [mask], tuning=SPARSE_LISTS)
    assert_same_tree(fold, grow(take(training, np.flatnonzero(mask)), recipe, tuning=WHOLE_LISTS))


@pytest.mark.parametrize("listed", [65_535, 65_536])
def test_a_list_may_fill_the_longest_short_node(listed):
    """Its highest rank must not be taken for the mark of an unfilled list."""
    column = np.append(np.zeros(100_000), np.arange(1.0, listed + 1))
    targets = np.where(column > 0, 1000 + (column == listed), 0)
    training = Training(EncodedTable([column], len(column)), [0], [False], targets, 0)
    tree = grow(training, RECIPES["squared_error"])
    assert tree.test_threshold.tolist() == [0.5, listed - 0.5]


@pytest.mark.parametrize("value_count", [2047, 2048])
def test_a_column_may_have_more_codes_than_fit_above_its_positions(value_count):
    """Twenty bits of position leave room for 2,047 values and the gaps."""
    column = np.zeros(600_000)
    column[::10] = np.arange(60_000) % value_count
    column[1] = np.nan
    labels = ~(column < value_count - 1)
    training = Training(EncodedTable([column], len(column)), [0], [False], labels, 2)
    tree = grow(training, RECIPES["gini"])
    assert tree.test_threshold.tolist() == [value_count - 1.5]
    assert tree.row_count.tolist() == [len(column), (~labels).sum(), labels.sum()]


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["u1", "i4", "i8", "f4", "f8"])
def test_cells_of_every_size_are_thinned_alike(dtype, order):
    """There are more columns than are read in one group."""
    random = np.random.default_rng(0)
    X = random.poisson(np.geomspace(0.005, 0.25, 200), (2000, 200))
    labels = (X @ random.normal(size=200) > 0).astype(np.int32)
    training = Training(encoded(X.astype(dtype, order)), [0] * 200, [False] * 200, labels, 2)
    expected = grow(training, RECIPES["gini"], tuning=WHOLE_LISTS)
    assert_same_tree(grow(training, RECIPES["gini"], tuning=SPARSE_LISTS), expected)


@pytest.mark.parametrize("level_count", [0, 2])
def test_any_byte_but_zero_is_one_value_of_a_flag(level_count):
    cells = np.resize(np.array([1, 2, 255, 1, 1, 7, 0], np.uint8), 700)
    training = Training(EncodedTable([cells.view(bool)], 700), [level_count], [False], cells, 0)
    assert grow(training, RECIPES["squared_error"]).row_count.tolist() == [700, 100, 600]


@pytest.mark.parametrize("stray", [2, -1, np.inf])
@pytest.mark.parametrize("share", [0, 0.1])
def test_a_flag_with_a_level_that_it_lacks_is_refused(share, stray):
    column = np.append(np.arange(500) < 500 * share, stray).astype(float)
    training = Training(EncodedTable([column], 501), [2], [False], np.arange(501) % 2, 2)
    with pytest.raises(ValueError, match="not one of the column's levels"):
        grow(training, RECIPES["gini"])
