"""The engine refuses rows and trees that its kernels could not trust."""

from dataclasses import replace

import numpy as np
import pytest

from ctree._engine.growing import grow, grow_folds
from ctree._engine.inputs import UNSEEN, EncodedTable, Recipe, Training, Tuning
from ctree._engine.predict import Router
from ctree.tree import ARRAY_NAMES, BLEND, Shape
from engine_support import GINI, RECIPES, encoded

X = np.array([[0.5, 0], [1.5, 1], [2.5, 2], [3.5, 0], [3.5, 1], [3.5, 2]])
SMALL = Training(encoded(X), [0, 3], [False, False], np.array([0, 0, 0, 1, 2, 1], np.int32), 3)


def with_cell(array, index, value):
    changed = np.array(array)
    changed[index] = value
    return changed


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


BAD_TABLES = {
    "more rows than there are": (EncodedTable(X, 7), ValueError, "7 rows"),
    "a short column": (EncodedTable([X[:, 0], X[:5, 1]], 6), ValueError, "6 rows"),
    "a matrix for a column": (EncodedTable([X[:, 0], X], 6), ValueError, "6 rows"),
    "a list for a column": (EncodedTable([X[:, 0], [0] * 6], 6), TypeError, "list"),
    "unaligned": (encoded(unaligned(X)), TypeError, "aligned"),
    "byte-swapped": (encoded(X.astype(X.dtype.newbyteorder())), TypeError, "native"),
    **{
        dtype: (encoded(X.astype(dtype)), TypeError, "float32, float64")
        for dtype in ("int8", "int16", "uint32", "float16", "complex64", "object")
    },
}
BAD_FIELDS = {
    "no rows": ("table", encoded(X[:0]), "number of rows"),
    "a level past the last": ("table", encoded(with_cell(X, (0, 1), 3)), "level 3"),
    "an unseen level": ("table", encoded(with_cell(X, (0, 1), UNSEEN)), "level -1"),
    "an infinite level": ("table", encoded(with_cell(X, (0, 1), np.inf)), "level inf"),
    "too many classes": ("class_count", 2**16, "of classes"),
    "fewer than no classes": ("class_count", -1, "of classes"),
    "targets for Gini": ("class_count", 0, "Squared error is for targets"),
    "too few outcomes": ("outcome", SMALL.outcome[1:], "one outcome for each row"),
    "a class past the last": ("outcome", with_cell(SMALL.outcome, 5, 3), "class numbers"),
    "a negative class": ("outcome", with_cell(SMALL.outcome, 5, -1), "class numbers"),
    "too few weights": ("weights", np.ones(5), "one weight for each row"),
    **{
        f"a weight of {weight}": ("weights", with_cell(np.ones(6), 5, weight), "and positive")
        for weight in (0, -1, np.inf, np.nan)
    },
}


@pytest.mark.parametrize("name", BAD_TABLES)
def test_growing_and_routing_refuse_a_table_they_cannot_read(name):
    table, error, words = BAD_TABLES[name]
    with pytest.raises(error, match=words):
        grow(SMALL._replace(table=table), GINI)
    with pytest.raises(error, match=words):
        Router(grow(SMALL, GINI)).apply(table)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", BAD_FIELDS)
def test_bad_training_rows_are_refused(name, threads):
    field, value, words = BAD_FIELDS[name]
    with pytest.raises(ValueError, match=words):
        grow(SMALL._replace(**{field: value}), GINI, threads, tuning=Tuning(parallel_cells=0))


@pytest.mark.parametrize("target", [np.nan, np.inf])
def test_a_target_must_be_finite(target):
    training = SMALL._replace(outcome=with_cell(np.ones(6), 5, target), class_count=0)
    with pytest.raises(ValueError, match="finite targets"):
        grow(training, RECIPES["squared_error"])


def test_surrogates_are_refused_for_multiway_splits():
    with pytest.raises(ValueError, match="two-way"):
        grow(SMALL, Recipe("entropy", True, "surrogate"))


@pytest.mark.parametrize("mask", [np.zeros(6, bool), np.ones(5, bool), np.arange(6)])
def test_a_fold_must_be_a_mask_of_some_rows(mask):
    with pytest.raises(ValueError, match="must mark some"):
        next(grow_folds(SMALL, GINI, [mask]))


def test_routing_refuses_columns_rows_and_nodes_that_are_not_there():
    tree = grow(SMALL, GINI)
    router = Router(tree)
    with pytest.raises(ValueError, match="no column 1"):
        router.apply(encoded(X[:, :1]))
    for row, node in [(-1, 0), (6, 0), (0, -1), (0, len(tree))]:
        with pytest.raises(IndexError, match="no such row or node"):
            router.step(SMALL.table, row, node)
    for row in (-1, 6):
        with pytest.raises(IndexError, match="no such row"):
            router.blend(SMALL.table, np.array([row], np.intp), tree.value)
    with pytest.raises(IndexError):
        router.blend(SMALL.table, np.array([5], np.intp), tree.value[:1])


# SMALL's tree is a threshold at node 0, a leaf, a split of three levels at node 2, and two leaves.
DAMAGE = {
    "a node that is its own parent": ("parent", 2, 2),
    "a cycle": ("parent", 2, 3),
    "a second root": ("parent", 2, -1),
    "a parent past the end": ("parent", 4, 5),
    "a leaf with a child": ("parent", 4, 1),
    "tests before the start": ("test_offsets", 0, -1),
    "tests past the end": ("test_offsets", 5, 3),
    "a negative feature": ("test_feature", 0, -1),
    "an unknown shape": ("test_shape", 0, 3),
    "a split by no levels": ("test_shape", 0, Shape.LEVELS),
    "a threshold with levels": ("test_shape", 1, Shape.THRESHOLD),
    "levels past the end": ("level_offsets", 2, 4),
    "a level's branch past the last": ("level_branch", 0, 2),
    "a level's negative branch": ("level_branch", 0, -1),
    "a gap's branch past the last": ("missing_branch", 0, 2),
    "an unknown rule for gaps": ("missing_branch", 0, BLEND - 1),
    "a gap's branch that wraps round to BLEND": ("missing_branch", 0, 2**32 + BLEND),
    "a level's branch that wraps round to 0": ("level_branch", 0, 2**32),
    "a leaf that blends": ("missing_branch", 1, BLEND),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_damaged_tree_is_refused(name):
    field, index, value = DAMAGE[name]
    tree = grow(SMALL, GINI)
    assert (tree.parent.tolist(), tree.level_offsets.tolist()) == ([-1, 0, 0, 2, 2], [0, 0, 3])
    with pytest.raises(ValueError, match=r"do not describe a tree|negative"):
        Router(replace(tree, **{field: with_cell(getattr(tree, field), index, value)}))


@pytest.mark.parametrize("field", ARRAY_NAMES)
def test_a_tree_with_a_short_array_is_refused(field):
    tree = grow(SMALL, GINI)
    with pytest.raises((ValueError, IndexError)):
        Router(replace(tree, **{field: getattr(tree, field)[:1]}))
