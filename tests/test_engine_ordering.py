"""Awkward values keep their order, whether a column is coded, keyed or sorted."""

import numpy as np
import pytest

from ctree._engine.growing import grow
from ctree._engine.inputs import EncodedTable, Training, Tuning
from ctree._engine.predict import Router
from engine_support import GINI, RECIPES, assert_same_tree


def after(first, values):
    """Keys are measured from the smallest, so a 0 in front makes large values share one."""
    return np.append(first, values[1:])


def adjacent(start, steps):
    return (np.array(start).view(np.int64) + steps).view(np.float64)


EXTREMES = [-np.inf, -1.7e308, -1e39, -5e-324, -0.0, 0.0, 5e-324, 1e-46, 1e39, 1.7e308, np.inf]
# Each is made from a shuffled 0, 1, 2, ...
AWKWARD_COLUMNS = {
    "ascending": lambda ranks: np.sort(ranks) / 7,
    "descending": lambda ranks: np.sort(ranks) / -7,
    "timestamps": lambda ranks: 1_700_000_000_000_000 + ranks,
    "bursts of timestamps": lambda ranks: 1_700_000_000_000_000 + ranks // 20 * 10**10 + ranks,
    "integers that float64 merges": lambda ranks: 2**54 + ranks,
    "int32 that float32 merges": lambda ranks: after(0, 2**31 - 1 - ranks).astype(np.int32),
    "after an outlier": lambda ranks: after(1e300, (ranks - 50) / 7),
    "after a gap": lambda ranks: after(np.nan, 1e15 + ranks),
    "after infinity": lambda ranks: after(np.inf, -1e15 - ranks),
    "adjacent floats": lambda ranks: after(0, adjacent(1.0, ranks)),
    "negative adjacent floats": lambda ranks: after(0, adjacent(-1.0, ranks - 40)),
    "denormals": lambda ranks: adjacent(0.0, ranks) * (-1) ** ranks,
    "beyond float32": lambda ranks: (ranks - 50) * 1e300,
    "long runs": lambda ranks: after(0, adjacent(1.0, ranks // 40)),
    "short runs with ties": lambda ranks: after(0, adjacent(1.0, ranks // 8 * 2**32 + ranks % 3)),
    "extremes and gaps": lambda ranks: np.take([*EXTREMES, np.nan], ranks % 12),
    "float32 zeros": lambda ranks: np.take(np.float32([-1, -0.0, 0.0, 1, np.nan]), ranks % 5),
}


INDEXES = {
    "sorted": Tuning(table_values=0, sorted_rows=5000),
    "coded": Tuning(table_values=5000),
    "keyed": Tuning(table_values=0, sorted_rows=0),
    "keyed, then sorted": Tuning(table_values=0, sorted_rows=60),
}


@pytest.mark.parametrize("index", INDEXES)
@pytest.mark.parametrize("row_count", [100, 5000])  # the radix sort suits its digits to these
@pytest.mark.parametrize("name", AWKWARD_COLUMNS)
def test_a_column_is_put_in_numpys_order(name, row_count, index):
    """With targets that rise with the values, a full tree has a leaf for each value, in order."""
    ranks = np.random.default_rng(0).permutation(row_count).astype(np.int64)
    column = AWKWARD_COLUMNS[name](ranks)
    values, places, counts = np.unique(
        column.astype(float), return_inverse=True, return_counts=True
    )
    table = EncodedTable([column], row_count)
    training = Training(table, [0], [False], places.astype(float), 0)
    tree = grow(training, RECIPES["squared_error"], tuning=INDEXES[index])
    assert tree.value[tree.is_leaf, 0].tolist() == list(range(len(values)))
    assert tree.row_count[tree.is_leaf].tolist() == counts.tolist()
    assert tree.value[Router(tree).apply(table)[0], 0].tolist() == places.tolist()


def test_rows_that_differ_only_by_the_sign_of_zero_are_not_split():
    column = np.tile([-0.0, 0.0], 50)
    labels = np.signbit(column).astype(np.int32)
    for dtype in ("float32", "float64"):
        training = Training(EncodedTable([column.astype(dtype)], 100), [0], [False], labels, 2)
        assert {len(grow(training, GINI, tuning=tuning)) for tuning in INDEXES.values()} == {1}


@pytest.mark.parametrize("missing", ["learn", "fractional"])
@pytest.mark.parametrize("name", AWKWARD_COLUMNS)
def test_bins_of_awkward_values_hide_no_cut(name, missing):
    """With labels that are noise, the best cut is as likely to lie within a bin as anywhere."""
    random = np.random.default_rng(0)
    ranks = [random.permutation(3000).astype(np.int64) for _ in range(3)]
    table = EncodedTable([AWKWARD_COLUMNS[name](each) for each in ranks], 3000)
    training = Training(table, [0] * 3, [False] * 3, random.integers(3, size=3000), 3)
    recipe = GINI._replace(missing=missing, max_depth=12)
    keyed, expected = (grow(training, recipe, tuning=INDEXES[key]) for key in ("keyed", "sorted"))
    assert_same_tree(keyed, expected)
    np.testing.assert_array_equal(keyed.test_threshold, expected.test_threshold)
