"""The engine on its own: what it refuses, and that its fast paths agree with its plain ones."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from ctree._engine.growing import grow, grow_folds
from ctree._engine.inputs import UNSEEN, EncodedTable, Recipe, Training, Tuning
from ctree._engine.predict import Router
from ctree.tree import ARRAY_NAMES, BLEND, STOP, Shape
from random_tables import new_rows, random_table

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


# Refusals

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
        for dtype in ("bool", "int16", "uint32", "float16", "complex64", "object")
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


# Prediction

LAYOUTS = {
    "by rows": np.ascontiguousarray,
    "by columns": np.asfortranarray,
    "with spaces": lambda X: X.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
    "backwards": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "one row repeated": lambda X: np.broadcast_to(X[0], X.shape),
    "vectors": lambda X: list(X.T.copy()),
    "vectors of two strides": lambda X: [*X.T[:2], *X.T[2:].copy()],
    "vectors of two types": lambda X: [*X.T[:2], *X.T[2:].astype(float)],
}


def walk(router, tree, table, row):
    """Return where a row rests and whether it divides there, asking at one node after another."""
    node = 0
    while (branch := router.step(table, row, node)[0]) >= 0:
        node = tree.children[tree.child_offsets[node] + branch]
    return node, branch == BLEND


@pytest.mark.parametrize("max_depth", [3, None])
@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64"])
@pytest.mark.parametrize("name", RECIPES)
def test_rows_in_lockstep_end_where_each_does_alone(name, dtype, max_depth):
    random = np.random.default_rng(list(RECIPES).index(name))
    recipe = RECIPES[name]._replace(max_depth=max_depth)
    table, training = draw_training(random, recipe, 600)
    tree = grow(training, recipe)
    router = Router(tree)
    rows = new_rows(random, table, 300)  # a whole block, and a last lane that is not full
    strange = random.random(rows.shape) < 0.05
    rows[strange] = random.choice([UNSEEN, 1000, np.inf, -np.inf], strange.sum())
    for feature, threshold in zip(tree.test_feature, tree.test_threshold, strict=True):
        rows[random.integers(len(rows)), feature] = threshold
    if "int" in dtype:
        rows = np.nan_to_num(rows, posinf=1e9, neginf=-1e9)
    rows = rows.astype(dtype)
    alone = np.array([walk(router, tree, encoded(rows), row) for row in range(len(rows))])
    for layout, arrange in LAYOUTS.items():
        expected = alone[[0] * len(rows)] if layout == "one row repeated" else alone
        nodes, divided = router.apply(EncodedTable(arrange(rows), len(rows)))
        assert nodes.tolist() == expected[:, 0].tolist(), layout
        assert divided.tolist() == np.flatnonzero(expected[:, 1]).tolist(), layout


def test_levels_too_sparse_for_a_table_are_routed():
    levels = np.array([[3], [70_000], [999]], np.int32)
    training = Training(encoded(levels), [70_001], [False], np.arange(3, dtype=np.int32), 3)
    router = Router(grow(training, RECIPES["id3-learn"]))
    rows = np.tile([3, 999, 70_000, 4, UNSEEN], 10)[:, None]
    assert router.apply(encoded(rows))[0].tolist() == [1, 2, 3, 0, 0] * 10
    assert router.step(encoded(rows), 3, 0) == (STOP, 0)


def test_a_float32_cell_is_compared_with_the_float64_threshold():
    cell = np.float32(0.1)  # which both training values round to
    values = np.array([[float(cell) - 2e-12], [float(cell) - 1e-12]])
    training = Training(encoded(values), [0], [False], np.arange(2, dtype=np.int32), 2)
    nodes, _ = Router(grow(training, GINI)).apply(encoded(np.full((40, 1), cell)))
    assert nodes.tolist() == [2] * 40


def test_threads_route_as_one_does():
    random, recipe = np.random.default_rng(0), RECIPES["c45"]
    table, training = draw_training(random, recipe, 600)
    router, rows = Router(grow(training, recipe)), encoded(new_rows(random, table, 60_001))
    np.testing.assert_equal(router.apply(rows, threads=3), router.apply(rows))


# Sorting


def after(first, values):
    """Keys are measured from the first row, so an outlier there makes all the others share one."""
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


# Growing, on tables too large for the oracle, where blocks, stretches and threads all apply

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
