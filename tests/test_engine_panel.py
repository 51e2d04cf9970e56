"""Columns on the panel give the same trees as lists."""

import numpy as np
import pytest

import oracle
from ctree._engine.growing import _prepare, grow, grow_folds
from ctree._engine.inputs import EncodedTable, Training, Tuning
from engine_support import GINI, assert_same_tree, encoded, take
from test_oracle import RECIPES, assert_same_trees, draw_recipe, settle_like

NAMES = ["id3-learn", "cart-gini-learn", "cart-entropy-learn"]
USUAL, LISTS, PANEL = Tuning(), Tuning(panel=False), Tuning(panel=True)


def draw_training(random, count, class_count, gaps):
    """Draw columns of every kind that can be seated and some that cannot, in a random order."""
    flag = random.random(count) < 0.4
    kinds = [
        *[(random.random(count) < share, 0, False) for share in np.geomspace(0.01, 0.6, 9)],
        *[(random.poisson(rate, count), 0, False) for rate in (0.05, 0.5, 3)],
        (flag, 2, False),
        (~flag, 0, False),  # always ties with the one before
        (flag / 2, 0, False),  # as does this, from a list
        (random.random(count) < 0.1, 2, False),
        (random.integers(1, 4, count), 5, True),
        (random.integers(-8, -3, count), 0, False),
        (random.integers(51, 56, count), 0, False),
        (random.choice([-1.0, -0.0, 0.0, 5.0], count), 0, False),
        (np.ones(count), 0, False),
        (np.ones(count), 2, False),
        (random.integers(4, size=count), 4, False),
        (random.normal(size=count), 0, False),
    ]
    columns, level_counts, ordered = zip(
        *[kinds[i] for i in random.permutation(len(kinds))], strict=True
    )
    X = np.column_stack(columns)
    X[(random.random(X.shape) < gaps) & (random.random(X.shape[1]) < 0.5)] = np.nan
    known = np.nan_to_num(X - np.nanmean(X, axis=0), nan=random.normal())
    signal = known @ random.normal(size=X.shape[1]) + random.normal(size=count)
    labels = signal.argsort().argsort() * class_count // count
    return Training(encoded(X), level_counts, ordered, labels, class_count)


def numbers(X, labels):
    count = X.shape[1]
    return Training(encoded(X), [0] * count, [False] * count, labels, labels.max() + 1)


def seated(training, recipe=GINI, tuning=USUAL):
    dataset, _ = _prepare(training, recipe, 1, tuning)
    return dataset.column_count - dataset.listed_count


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("limited", [False, True], ids=["full", "limited"])
@pytest.mark.parametrize("name", NAMES)
def test_the_panel_grows_the_oracles_tree(name, limited, seed):
    random = np.random.default_rng([NAMES.index(name), limited, seed])
    recipe = draw_recipe(random, name, limited)
    training = draw_training(random, 70, [2, 3, 7][seed % 3], gaps=0.1 * (seed % 2))
    assert seated(training, recipe, PANEL) > 16
    trees = {
        "panel": grow(training, recipe, tuning=PANEL),
        "threads": grow(training, recipe, 3, tuning=PANEL._replace(parallel_cells=0)),
    }
    assert_same_trees(trees, oracle.grow(training, recipe, settle_like(trees["panel"])), recipe)


@pytest.mark.parametrize(
    ("row_count", "limits"),
    [
        (3000, {}),
        (20_000, {"min_rows_leaf": 9}),
        (30_000, {"max_leaf_nodes": 200}),
        (80_000, {"max_depth": 9}),
    ],
)
@pytest.mark.parametrize(("class_count", "gaps"), [(2, 0), (5, 0.03), (64, 0)])
@pytest.mark.parametrize("name", NAMES)
def test_a_large_tree_is_that_of_lists(name, class_count, gaps, row_count, limits):
    random = np.random.default_rng([NAMES.index(name), class_count])
    recipe = RECIPES[name]._replace(**limits)
    training = draw_training(random, row_count, class_count, gaps)
    expected = grow(training, recipe, tuning=LISTS)
    assert len(expected) > 200
    for threads in 1, 3:
        assert_same_tree(grow(training, recipe, threads, tuning=PANEL), expected)


@pytest.mark.parametrize("name", NAMES)
def test_rounding_to_float32_hides_no_winner_among_near_ties(name):
    """The columns differ in a few of very many rows, and all gain next to nothing."""
    random = np.random.default_rng(NAMES.index(name))
    X = np.repeat(random.random((400_000, 1)) < 0.999, 32, axis=1)
    X[random.integers(len(X), size=32), np.arange(32)] ^= True
    training = numbers(X, random.integers(3, size=len(X)))
    recipe = RECIPES[name]._replace(max_depth=3)
    assert_same_tree(grow(training, recipe, tuning=PANEL), grow(training, recipe, tuning=LISTS))


@pytest.mark.parametrize(
    "limits", [{}, {"min_rows_leaf": 5}, {"min_weight_fraction_leaf": 0.002}], ids=str
)
def test_two_levels_and_their_gaps_are_divided_as_lists_divide_them(limits):
    """Where a side may be too small, the best subset need not be a cut of the levels' order."""
    random = np.random.default_rng(0)
    X = random.choice([0, 1, np.nan], (5000, 32), p=[0.45, 0.45, 0.1])
    training = Training(encoded(X), [2] * 32, [False] * 32, random.integers(2, size=5000), 2)
    recipe = GINI._replace(**limits)
    assert seated(training, recipe) == (0 if limits else 32)
    assert_same_tree(grow(training, recipe), grow(training, recipe, tuning=LISTS))


@pytest.mark.parametrize(
    "changes",
    [
        {"max_features": 5},
        {"missing": "surrogate"},
        {"missing": "fractional"},
        {"selection": "gain_ratio"},
    ],
    ids=str,
)
def test_a_recipe_that_needs_more_than_the_best_column_has_no_panel(changes):
    training = draw_training(np.random.default_rng(0), 500, 2, 0)
    assert seated(training) > 0
    assert seated(training, GINI._replace(**changes), PANEL) == 0


def test_no_column_is_seated_whose_counts_would_outweigh_its_rows():
    X = np.random.default_rng(0).integers(4, size=(2000, 64))
    training = numbers(X, np.arange(2000) % 64)
    assert seated(training) == 64
    assert seated(take(training, np.arange(400))) == 0


def test_a_fold_grows_the_tree_of_its_rows():
    random = np.random.default_rng(0)
    training, mask = draw_training(random, 5000, 3, 0.02), random.random(5000) < 0.7
    (fold,) = grow_folds(training, GINI, [mask], tuning=PANEL)
    assert_same_tree(fold, grow(take(training, np.flatnonzero(mask)), GINI, tuning=LISTS))


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["u1", "i4", "i8", "f4", "f8"])
def test_cells_of_every_type_are_seated_alike(dtype, order):
    random = np.random.default_rng(0)
    X = random.integers(5, size=(2000, 20))
    labels = (X @ random.normal(size=20)).argsort().argsort() // 700
    training = numbers(X.astype(dtype, order), labels)
    assert seated(training) == 20
    assert_same_tree(grow(training, GINI), grow(training, GINI, tuning=LISTS))


@pytest.mark.parametrize(
    "stray", [-9, 56, 119, 248, 2**32, -(2**63), 0.5, 5e-324, -5e-324, 2.0**52, np.inf, -np.inf]
)
def test_one_number_without_a_byte_keeps_its_column_off_the_panel(stray):
    X = np.zeros((100_000, 2), np.asarray(stray).dtype)
    X[::2], X[77_777, 1] = 1, stray
    training = numbers(X, np.arange(len(X)) == 77_777)
    assert seated(training, tuning=PANEL) == 1
    assert grow(training, GINI, tuning=PANEL).row_count.min() == 1


def test_any_byte_but_zero_is_one_value_of_a_flag():
    cells = np.resize(np.array([1, 2, 255, 1, 1, 7, 0], np.uint8), 700)
    training = Training(EncodedTable([cells.view(bool)], 700), [0], [False], cells % 5, 5)
    assert grow(training, GINI, tuning=PANEL).row_count.tolist() == [700, 100, 600]


@pytest.mark.parametrize("stray", [2, -1])
def test_a_level_that_a_column_lacks_is_refused(stray):
    column = np.append(np.arange(50_000) % 2, stray)
    training = Training(EncodedTable([column], len(column)), [2], [False], column % 2, 2)
    with pytest.raises(ValueError, match="not one of the column's levels"):
        grow(training, GINI, tuning=PANEL)


def test_columns_are_seated_only_where_they_are_many_and_have_few_values():
    random = np.random.default_rng(0)
    flags, labels = random.integers(2, size=(5000, 32)), random.integers(2, size=5000)
    assert seated(numbers(flags, labels)) == 32
    assert seated(numbers(flags[:, :2], labels)) == 0
    assert seated(numbers(flags, labels)._replace(weights=random.random(5000) + 1)) == 0
    flags[4321, 5] = 55  # its strip would need a band for each number up to this
    assert seated(numbers(flags, labels)) == 31
