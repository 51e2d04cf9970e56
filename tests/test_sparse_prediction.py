"""A sparse matrix gets the answers of its dense form, without being made dense."""

import pickle
import tracemalloc
import warnings
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import ctree
from ctree._data import sparse_encoding
from ctree._engine.inputs import EncodedTable
from ctree._engine.predict import Router
from ctree._engine.sparse_rows import SparseRows
from models import assert_same_tree

pytestmark = pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")

FORMATS = ["csr", "csc", "coo", "bsr", "dia", "lil", "dok"]
DTYPES = ["f4", "f8", "g", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?"]
MODELS = {
    "learn": ctree.CARTClassifier,
    "surrogate": lambda **more: ctree.CARTClassifier(missing="surrogate", **more),
    "fractional": lambda **more: ctree.C45Classifier(confidence=None, **more),
    "id3": ctree.ID3Classifier,
}


@pytest.fixture(autouse=True)
def kept_sparse(monkeypatch):
    """Tables as small as these would otherwise be made dense, unless they are CSR."""
    monkeypatch.setattr(sparse_encoding, "MAX_SPARSE_BYTES", 0)


def counts(row_count=500, column_count=30, seed=0):
    random = np.random.default_rng(seed)
    X = random.poisson(0.3, (row_count, column_count)).astype(float)
    y = (X[:, ::3].sum(axis=1) + random.integers(2, size=row_count)) % 3
    X[:3] = X[90:200] = X[-2:] = 0  # empty rows at both ends, and across a whole window
    return X, y


@cache
def fitted():
    return ctree.CARTClassifier(max_depth=5).fit(*counts())


def with_repeats(X, layout=sparse.csr_array):
    """Store each cell as two entries, and some zeros too, in no order."""
    lines = X if layout is sparse.csr_array else X.T
    random = np.random.default_rng(0)
    line, index = np.nonzero((lines != 0) | (random.random(lines.shape) < 0.1))
    values = np.r_[lines[line, index] + 2, np.full(len(line), -2)].astype(X.dtype)
    line, index = np.tile(line, 2), np.tile(index, 2)
    order = np.lexsort((random.random(len(line)), line))
    starts = np.searchsorted(line[order], np.arange(len(lines) + 1))
    return layout((values[order], index[order], starts), shape=X.shape)


def assert_answered_as_dense(model, matrix):
    before, X = pickle.dumps(vars(matrix)), matrix.toarray()
    assert isinstance(model._encode(matrix).columns, SparseRows)
    for method in model.apply, model.predict, model.predict_proba:
        assert np.array_equal(method(matrix), method(X))
    assert (model.decision_path(matrix) != model.decision_path(X)).nnz == 0
    assert pickle.dumps(vars(matrix)) == before


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("container", [sparse.csr_array, sparse.csr_matrix])
def test_every_format(container, form):
    assert_answered_as_dense(fitted(), container(counts(seed=1)[0]).asformat(form))


@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_type_of_cell(dtype, form):
    X, y = counts()
    matrix = sparse.csr_array(X.astype(dtype)).asformat(form)
    assert_answered_as_dense(fitted(), matrix)
    assert_answered_as_dense(ctree.CARTClassifier().fit(X > 0, y), (matrix > 0).astype(dtype))


@pytest.mark.parametrize("row_count", [1, 31, 32, 96, 97, 193])
def test_any_number_of_rows(row_count):
    assert_answered_as_dense(fitted(), sparse.csr_array(counts()[0][200 : 200 + row_count]))


def test_no_rows_and_no_entries():
    assert fitted().predict_proba(sparse.csr_array((0, 30))).shape == (0, 3)
    assert_answered_as_dense(fitted(), sparse.csr_array((100, 30)))


@pytest.mark.parametrize("starts_type", ["i4", "i8"])
@pytest.mark.parametrize("index_type", ["i2", "i4", "i8"])
def test_arrays_of_any_width_and_stride_with_room_to_spare(index_type, starts_type):
    matrix = sparse.csr_array(counts()[0])
    matrix.indptr = matrix.indptr.astype(starts_type).repeat(2)[::2]
    matrix.indices = np.r_[matrix.indices, -1].astype(index_type).repeat(2)[::2]
    matrix.data = np.r_[matrix.data, 9].repeat(2)[::2]
    assert_answered_as_dense(fitted(), matrix)


@pytest.mark.parametrize("layout", [sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize("dtype", ["f4", "i2", "i8"])
@pytest.mark.parametrize("name", ["learn", "id3"])
def test_repeated_and_unsorted_entries_and_stored_zeros(name, dtype, layout):
    X, y = counts()
    matrix = with_repeats(X.astype(dtype), layout)
    assert (matrix.toarray() == X).all()
    assert_answered_as_dense(MODELS[name]().fit(X, y), matrix)


@pytest.mark.parametrize(
    ("values", "threshold"),
    [
        (np.array([1, 2**-30], "f4"), 1 + 2**-31),
        (np.array([100, 100], "i1"), 0),
        (np.array([200, 100], "u1"), 100),
        (np.array([2**31 - 1, 1], "i4"), 0),
        (np.ones(256, bool), 0.5),
    ],
)
def test_repeats_are_summed_in_their_own_type(values, threshold):
    model = ctree.CARTClassifier().fit([[threshold - 2**-32], [threshold + 2**-32]], [0, 1])
    matrix = sparse.csr_array((values, np.zeros(len(values), int), [0, len(values)]), (1, 1))
    assert_answered_as_dense(model, matrix)


@pytest.mark.filterwarnings("ignore:.*not seen in training")
@pytest.mark.parametrize("categorical", [None, [0, 3, 4, 9]])
@pytest.mark.parametrize("name", MODELS)
def test_gaps_and_categories(name, categorical):
    (X, y), (new, new_y) = counts(), counts(seed=1)
    X[:, 0] -= 1  # so that 0 is not the first level
    X[:, 3] += 1  # and here it is no level at all
    new[:, 0] -= 1
    new[::2, 3] += 1
    for each in X, new:
        each[np.random.default_rng(2).random(X.shape) < 0.05] = np.nan
    model = MODELS[name](categorical_features=categorical).fit(X, y)
    matrix, weights = sparse.csr_array(new), np.arange(len(new)) % 3
    assert_answered_as_dense(model, matrix)
    assert_same_tree(
        model.pruned(matrix, new_y, sample_weight=weights),
        model.pruned(new, new_y, sample_weight=weights),
    )
    assert str(ctree.rules(model, matrix, new_y)) == str(ctree.rules(model, new, new_y))


@pytest.mark.parametrize("name", MODELS)
def test_rules_mention_gaps_that_only_the_new_rows_have(name):
    X, y = counts()
    model = MODELS[name](max_depth=2).fit(X, y)
    X[5] = np.nan
    assert str(ctree.rules(model, sparse.csr_array(X), y)) == str(ctree.rules(model, X, y))


def test_a_tree_that_reads_very_many_categories():
    X, y = counts(1500, 400)
    model = ctree.CARTClassifier(categorical_features=range(400), max_features=3, random_state=0)
    assert len(model.fit(X, y).tree_.used_features) > 200
    assert_answered_as_dense(model, sparse.csr_array(X))


def test_zero_is_an_unseen_level_only_if_a_row_has_it():
    model = ctree.CARTClassifier(categorical_features=[0]).fit([[1], [2]], [0, 1])
    with warnings.catch_warnings(action="error"):
        assert model.predict(sparse.csr_array([[2], [1]])).tolist() == [1, 0]
    with pytest.warns(UserWarning, match="'feature_0' .* not seen in training: 0, 3"):
        assert model.apply(sparse.csr_array([[2], [0], [3]])).tolist() == [2, 0, 0]


def test_what_is_no_number_or_date_is_refused():
    dated = ctree.CARTClassifier().fit({"day": pd.to_datetime(["2020", "2021"])}, [0, 1])
    with pytest.raises(ValueError, match="'day' held dates in training, but row 1 holds 0"):
        dated.predict(sparse.csr_array([[np.nan], [0]]))
    with pytest.raises(ValueError, match="Complex data not supported"):
        fitted().predict(sparse.csr_array(counts()[0] * 1j))
    with pytest.raises(ValueError, match="it has 1 dimension"):
        fitted().predict(sparse.coo_array(np.ones(30)))


def test_threads_share_out_the_rows():
    X, y = counts()
    X[::7, ::3] = np.nan
    model = ctree.C45Classifier(max_depth=4, n_jobs=3).fit(X, y)
    matrix = sparse.vstack([sparse.csr_array(X)] * 125, format="csr")
    assert np.array_equal(model.predict_proba(matrix), np.tile(model.predict_proba(X), (125, 1)))
    matrix.indices[-1] = 30
    with pytest.raises(ValueError, match="damaged"):
        model.predict(matrix)


@pytest.mark.no_sanitizer
@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_memory_follows_the_entries(form, monkeypatch):
    monkeypatch.undo()
    matrix = sparse.random_array((100_000, 30), density=0.001, format=form, rng=0)
    model = ctree.CARTClassifier().fit(*counts())
    tracemalloc.start()
    try:
        model.predict(matrix)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 100_000 * 30 * 8 / 5


def setting(name, position, value):
    return lambda matrix: getattr(matrix, name).__setitem__(position, value)


def changing(name, change):
    return lambda matrix: setattr(matrix, name, change(getattr(matrix, name)))


DAMAGE_TO_LINES = [
    setting("indices", 7, 2**31 - 1),
    setting("indices", -1, 500),
    setting("indices", 0, -1),
    setting("indptr", 0, 1),
    setting("indptr", 0, -1),
    setting("indptr", 10, 2**31 - 1),
    setting("indptr", 10, -5),
    setting("indptr", 10, 0),
    setting("indptr", -1, 2**31 - 1),
    setting("indptr", -1, 0),
    changing("indptr", lambda array: array[:-1]),
    changing("indptr", lambda array: array[:0]),
    changing("indices", lambda array: array[:-1]),
    changing("indices", lambda array: array.astype(float)),
    changing("indices", lambda array: array.astype("i8") + 2**32),
    changing("data", lambda array: array[:-1]),
    changing("data", lambda array: array[:, np.newaxis][:, :0]),
]
DAMAGE = [(form, damage) for form in ("csr", "csc", "bsr") for damage in DAMAGE_TO_LINES] + [
    ("bsr", changing("data", lambda array: array.repeat(7, axis=1))),
    ("coo", setting("row", 0, 500)),
    ("coo", setting("col", 0, -1)),
    ("coo", changing("data", lambda array: array[:-1])),
    ("dia", changing("offsets", lambda array: array[:-1])),
    ("lil", lambda matrix: matrix.rows[50].__setitem__(0, 30)),
    ("lil", lambda matrix: matrix.data[50].append(1)),
]


@pytest.mark.parametrize(("form", "damage"), DAMAGE)
def test_a_damaged_matrix_is_refused(form, damage):
    X, y = counts()
    matrix = sparse.csr_array(X).asformat(form)
    damage(matrix)
    for call in (
        lambda: fitted().predict(matrix),
        lambda: ctree.ID3Classifier(max_depth=1).fit(X, y).predict(matrix),
        lambda: fitted().pruned(matrix, y, sample_weight=np.arange(len(y))),
        lambda: ctree.rules(fitted(), matrix),
        lambda: ctree.CARTClassifier().fit(matrix, y),
    ):
        with pytest.raises(ValueError, match="X is a damaged sparse matrix"):
            call()


def test_the_router_refuses_too_few_columns():
    with pytest.raises(ValueError, match="has no column"):
        Router(fitted().tree_).apply(EncodedTable(SparseRows(sparse.csr_array((5, 2))), 5))
