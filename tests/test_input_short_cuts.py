"""Tables that are read by a short cut give the model that their plainest form does."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import ctree
from models import assert_same_tree

MODELS = [ctree.ID3Classifier, ctree.C45Classifier, ctree.CARTClassifier]
RANDOM = np.random.default_rng(0)
BYTES = RANDOM.choice([0, 1, 2, 127, 128, 254, 255], (300, 3)).astype(np.uint8)
LABELS = (BYTES[:, 0] > 127) ^ (RANDOM.random(300) < 0.2)


def assert_same_model(model, X, plain, y=LABELS, **parameters):
    fitted, expected = model(**parameters).fit(X, y), model(**parameters).fit(plain, y)
    assert fitted.schema_ == expected.schema_
    assert_same_tree(fitted, expected)
    assert fitted.tree_.n_leaves > 1
    assert expected.apply(X).tolist() == expected.apply(plain).tolist()


@pytest.mark.parametrize("categorical_features", [None, [0]])
@pytest.mark.parametrize("model", MODELS)
def test_bytes(model, categorical_features):
    assert_same_model(model, BYTES, BYTES.astype(float), categorical_features=categorical_features)


@pytest.mark.parametrize("cells", [BYTES[:, 0], BYTES[:, 0] > 127], ids=["bytes", "booleans"])
def test_gaps_among_narrow_cells(cells):
    plain = [None if row % 7 == 0 else cell for row, cell in enumerate(cells.tolist())]
    gaps = np.arange(len(cells)) % 7 == 0
    arrow = pa.array(cells, mask=gaps)
    for column in np.ma.array(cells, mask=gaps), arrow, pl.from_arrow(arrow):
        assert_same_model(ctree.CARTClassifier, {"x": column}, {"x": plain})


def test_a_dictionary_with_byte_indices():
    texts = [f"level {number}" for number in range(256)]
    column = pa.DictionaryArray.from_arrays(BYTES[:, 0], texts)
    assert_same_model(ctree.CARTClassifier, {"x": column}, {"x": column.to_pylist()})


@pytest.mark.parametrize("large", [0, 2**53])
@pytest.mark.parametrize("model", MODELS)
def test_a_short_frame_of_several_types(model, large):
    columns = {
        "code": BYTES[:, 0].astype(np.int64) + large,
        "flag": BYTES[:, 1] > 2,
        "byte": BYTES[:, 2],
        "share": np.linspace(0, 1, len(BYTES), dtype=np.float32),
    }
    assert_same_model(model, pd.DataFrame(columns), columns, categorical_features=["code"])


@pytest.mark.parametrize("last", [0.5, None, 2**53 + 1, True])
@pytest.mark.parametrize("model", MODELS)
def test_rows_of_python_numbers(model, last):
    rows = BYTES.tolist()
    rows[-1][-1] = last
    columns = dict(enumerate(zip(*rows, strict=True)))
    for X in rows, np.array(rows, object), np.array(rows, object, order="F"):
        assert_same_model(model, X, columns)


def test_rows_that_are_masked_arrays():
    X = np.ma.masked_equal(BYTES.astype(object), 255)
    assert_same_model(ctree.CARTClassifier, list(X), np.where(BYTES == 255, np.nan, BYTES))


def test_rows_without_an_order_are_refused():
    with pytest.raises(ValueError, match="Row 0 of X"):
        ctree.CARTClassifier().fit([frozenset({1, 8}), frozenset({2, 3})], [0, 1])


def test_a_wide_table_is_read_only_where_the_tree_looks():
    class Unreadable(Decimal):
        def __float__(self):
            raise AssertionError

    model = ctree.CARTClassifier().fit([[0] * 9, [1] + [0] * 8], [0, 1])
    rows = [[cell] + [Unreadable()] * 8 for cell in (0, 1)]
    assert model.predict(rows).tolist() == model.predict(np.array(rows)).tolist() == [0, 1]


@pytest.mark.parametrize("container", [list, np.array, pd.DataFrame])
@pytest.mark.parametrize("known", [(Decimal("0.5"), 3), ("a", "b")])
def test_a_signalling_nan_is_missing_as_a_quiet_one_is(known, container):
    signalling, quiet = (
        container([[known[0]], [Decimal(gap)], [known[1]]]) for gap in ("sNaN", "NaN")
    )
    model = ctree.CARTClassifier().fit(signalling, [0, 1, 2])
    assert model.schema_ == ctree.CARTClassifier().fit(quiet, [0, 1, 2]).schema_
    assert model.predict(signalling).tolist() == model.predict(quiet).tolist()


def test_a_cell_that_empties_its_own_row_does_no_harm():
    class Meddling(Decimal):
        def __float__(self):
            rows[1].clear()
            return 1.0

    model = ctree.CARTClassifier().fit([[0.5, 0, 0.5], [0.5, 0, 1.5]], [0, 1])
    rows = [[0.5, 0, 0.5], [0.5, Meddling(), 1.5]]
    assert model.predict(rows).tolist() == [0, 1]
