"""Awkward tables, from the user's container all the way to a prediction."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import ctree

pytestmark = pytest.mark.filterwarnings("error")

INFINITY = float("inf")


@pytest.fixture(params=[ctree.ID3Classifier, ctree.C45Classifier, ctree.CARTClassifier])
def model(request):
    return request.param()


@pytest.mark.parametrize(
    "values",
    [
        [2**53 - 3, 2**53 - 2, 2**53 - 1, 2**53],
        [0.5, 1.0, np.nextafter(1.0, 2), 1.5],
        [-INFINITY, 0, INFINITY, INFINITY],
        [datetime(2024, 1, 1, 0, 0, second) for second in range(4)],
        [datetime(2024, 1, 1, microsecond=step) for step in range(4)],
        [f"2024-01-01T00:00:0{second}Z" for second in range(4)],
        [timedelta(microseconds=step) for step in range(4)],
        ["x,y", "", "it's", "颜色"],
    ],
)
@pytest.mark.parametrize("container", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_different_values_are_told_apart(model, container, values):
    X, y = container({"x": values * 10}), [0, 0, 1, 1] * 10
    assert model.fit(X, y).predict(X).tolist() == y
    assert [model.predict({"x": value})[0] for value in values] == y[:4]


def test_every_container_gives_the_same_tree(model):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "size": np.where(random.random(400) < 0.1, np.nan, random.normal(size=400)),
            "count": random.integers(0, 4, 400),
            "colour": random.choice(["红", "green", None], 400),
            "day": np.datetime64("2024-01-01", "s") + random.integers(0, 50, 400).astype("m8[D]"),
            "flag": random.random(400) < 0.5,
        }
    )
    y = (frame["size"] > 0) ^ (frame["colour"] == "红") ^ (random.random(400) < 0.1)
    text, probabilities = ctree.export_text(model.fit(frame, y)), model.predict_proba(frame)
    assert model.get_n_leaves() > 3
    for X in (
        frame.convert_dtypes(),
        frame.astype({"colour": "category"}),
        frame.to_dict("list"),
        frame.to_dict("records"),
        frame.to_records(index=False),
        pl.from_pandas(frame),
        pa.table(frame),
    ):
        assert ctree.export_text(model.fit(X, y)) == text
        assert (model.predict_proba(X) == probabilities).all()
    for X in (frame.to_numpy(), frame.to_numpy().tolist()):
        assert (model.fit(X, y).predict_proba(X) == probabilities).all()


def test_a_sparse_matrix_gives_the_dense_ones_tree(model):
    X = sparse.random(60, 5, density=0.4, format="csr", random_state=0)
    y = X.toarray().sum(axis=1) > 1
    text = ctree.export_text(model.fit(X.toarray(), y))
    assert ctree.export_text(model.fit(X, y)) == text


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
@pytest.mark.parametrize("dtype", ["f4", "i2", "?"])
def test_a_sparse_matrix_is_not_made_dense_to_be_predicted(model, form, dtype):
    """The whole of the long matrix would pass the limit."""
    X = np.random.default_rng(0).poisson(0.3, (60, 2000)).astype(dtype)
    model.fit(X, (X[:, 7] > 0) | (X[:, 1999] > 0))
    long = form(sparse.vstack([sparse.csr_array((600_000, 2000), dtype=dtype), form(X)]))
    expected = model.predict_proba(np.vstack([np.zeros_like(X[:1]), X]))
    assert (model.predict_proba(long)[-61:] == expected).all()
    with pytest.raises(ValueError, match="X has 1999 features"):
        model.predict(long.tocsr()[:, :-1])


def test_a_tree_of_one_leaf_reads_nothing_of_a_sparse_matrix(model):
    model.fit(np.eye(2, 2000), ["a", "a"])
    assert model.predict(sparse.csr_array((600_000, 2000))).tolist() == ["a"] * 600_000


def test_the_warning_of_an_unseen_level_points_at_the_callers_line(model):
    model.fit({"colour": ["red", "red", "red", "blue"] * 10}, list("AAAB") * 10)
    with pytest.warns(UserWarning, match="'colour' .* 'green'") as caught:
        assert model.predict_proba({"colour": ["green"]}).tolist() == [[0.75, 0.25]]
    assert [warning.filename for warning in caught] == [__file__]


def test_a_declared_level_without_rows_follows_the_order():
    def sizes(*values):
        return {"size": pd.Categorical(values, ["XS", "S", "M", "L", "XL"], ordered=True)}

    model = ctree.CARTClassifier().fit(sizes("S", "M", "L"), [0, 0, 1])
    assert model.predict(sizes("XS", "XL")).tolist() == [0, 1]


def test_a_table_of_nothing_but_an_identifier_gives_a_leaf(model):
    with pytest.warns(UserWarning, match="identifiers") as caught:
        assert model.fit({"id": [1, 2, 3]}, [0, 1, 1]).get_n_leaves() == 1
    assert [warning.filename for warning in caught] == [__file__]
    assert model.predict({"id": [4, 5]}).tolist() == [1, 1]


def test_titanic_is_one_tree_from_pandas_and_polars(model, shared_data):
    trees = set()
    for read in (pd.read_csv, pl.read_csv):
        table = read(shared_data("titanic.csv"))
        X = table[[name for name in table.columns if name != "Survived"]]
        with pytest.warns(UserWarning, match="'PassengerId', 'Name', 'Ticket', 'Cabin'"):
            model.fit(X, table["Survived"])
        assert model.feature_names_in_[model.tree_.feature[0]] == "Sex"
        trees.add(ctree.export_text(model))
    assert len(trees) == 1
