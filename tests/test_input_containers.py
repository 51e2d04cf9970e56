"""The same data is read the same way from every container."""

from collections import namedtuple
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from ctree._data import Kind, encode, learn_schema, read_row, read_table
from input_support import learn, learn_column, quietly, reread

pytestmark = pytest.mark.filterwarnings("error")

HOUR = 3_600_000_000
DAY = 24 * HOUR
TOKYO = timezone(timedelta(hours=9))

# Each column's values, its kind, and the numbers that the engine should get.
COLUMNS = {
    "whole": ([3, None, -1], Kind.NUMBER, [3, None, -1]),
    "float": ([0.1, float("inf"), None], Kind.NUMBER, [0.1, float("inf"), None]),
    "decimal": ([Decimal("0.30"), None, Decimal("1.15")], Kind.NUMBER, [0.3, None, 1.15]),
    "text": (["红", None, "blue"], Kind.CATEGORY, [1, None, 0]),
    "flag": ([True, False, None], Kind.CATEGORY, [1, 0, None]),
    "day": ([date(1970, 1, 3), None, date(1969, 12, 31)], Kind.DATE, [2 * DAY, None, -DAY]),
    "moment": (
        [datetime(1970, 1, 1, 2, 0, 0, 1), None, None],
        Kind.DATE,
        [2 * HOUR + 1, None, None],
    ),
    "zoned": (
        [None, datetime(1970, 1, 1, 10, tzinfo=UTC), None],
        Kind.DATE,
        [None, 10 * HOUR, None],
    ),
    "wait": ([timedelta(hours=1), None, timedelta(-1)], Kind.DURATION, [HOUR, None, -DAY]),
    "clock": ([time(8), time(9), None], Kind.DURATION, [8 * HOUR, 9 * HOUR, None]),
    "empty": ([None, None, None], Kind.NUMBER, [None, None, None]),
}


def records(data):
    return [dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)]


def chunked(data):
    table = pa.table(data)
    return pa.concat_tables([table[:1], table[1:]])


NAMED_CONTAINERS = {
    "mapping": dict,
    "records": records,
    "sparse records": lambda data: [
        {name: value for name, value in row.items() if value is not None or not number}
        for number, row in enumerate(records(data))
    ],
    "named tuples": lambda data: [namedtuple("Row", data)(**row) for row in records(data)],
    "structured": lambda data: np.array(
        list(zip(*data.values(), strict=True)), [(name, object) for name in data]
    ),
    "pandas": pd.DataFrame,
    "pandas objects": lambda data: pd.DataFrame(data, dtype=object),
    "pandas nullable": lambda data: pd.DataFrame({k: pd.array(v) for k, v in data.items()}),
    "pandas arrow": lambda data: pa.table(data).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.DataFrame,
    "arrow": pa.table,
    "arrow chunks": chunked,
    "arrow batch": pa.RecordBatch.from_pydict,
}


@pytest.mark.parametrize("container", NAMED_CONTAINERS.values(), ids=NAMED_CONTAINERS)
@pytest.mark.parametrize("copies", [1, 100])
def test_every_kind_in_every_container(container, copies):
    data = {name: values * copies for name, (values, _, _) in COLUMNS.items()}
    expected = [numbers * copies for _, _, numbers in COLUMNS.values()]
    schema, columns = learn(container(data))
    assert [feature.kind for feature in schema.features] == [each[1] for each in COLUMNS.values()]
    assert schema == learn(data)[0]
    assert columns == expected
    assert reread(schema, container(data)) == expected


@pytest.mark.parametrize("container", NAMED_CONTAINERS.values(), ids=NAMED_CONTAINERS)
@pytest.mark.parametrize("names", [list(COLUMNS), ["whole", "float", "text", "flag"]])
def test_one_row_is_read_as_it_is_in_a_batch(container, names):
    data = {name: COLUMNS[name][0] for name in names}
    schema, columns = learn(data)
    for row in range(3):
        one = container({name: [values[row]] for name, values in data.items()})
        assert reread(schema, one) == [[column[row]] for column in columns]


def test_read_row_takes_a_row_in_any_form():
    data = {"size": [1.5, 2.5], "colour": ["red", "blue"]}
    schema, _ = learn(data)
    frame = pd.DataFrame(data)
    for row in (
        {"colour": "red", "size": 1.5},
        [{"colour": "red", "size": 1.5}],
        [1.5, "red"],
        [[1.5, "red"]],
        np.array([1.5, "red"]),
        frame.iloc[0, ::-1],
        frame[:1],
        frame.to_records(index=False)[0],
        next(frame.itertuples()),
        pl.DataFrame(data).row(0),
    ):
        assert reread(schema, read_row(row)) == [[1.5], [1]]
    with pytest.raises(ValueError, match="must be one row, but it has 2"):
        read_row(frame)


NUMBERS = np.array([[0, 5], [2, 0], [100, 7]])


def unaligned(matrix):
    return np.frombuffer(b"x" + matrix.astype(float).tobytes(), offset=1).reshape(matrix.shape)


@pytest.mark.parametrize(
    "X",
    [
        *(NUMBERS.astype(code) for code in ("i1", "u2", "u4", "u8", "f2", "g", ">f8", ">i4", "O")),
        np.asfortranarray(NUMBERS),
        NUMBERS.repeat(2, axis=1)[:, ::2],
        unaligned(NUMBERS),
        np.ma.array(NUMBERS),
        NUMBERS.tolist(),
        list(NUMBERS),
        [list(row) for row in NUMBERS],
        pd.DataFrame(NUMBERS),
        *(sparse.csr_array(NUMBERS).asformat(form) for form in ("csr", "csc", "coo", "dok", "lil")),
        sparse.csr_matrix(NUMBERS),
    ],
)
def test_numbers_reach_the_engine_in_a_form_that_it_reads(X):
    schema, table = learn_schema(read_table(X))
    assert (schema.names, schema.named) == (("feature_0", "feature_1"), False)
    for encoded in (table, encode(schema, X, [0, 1])):
        for index in (0, 1):
            column = encoded.column(index)
            assert column.tolist() == NUMBERS[:, index].tolist()
            assert column.flags.aligned
            assert column.dtype in (np.float32, np.float64, np.int32, np.int64)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32, np.int64])
def test_numbers_are_not_copied(dtype):
    matrix = NUMBERS.astype(dtype)
    schema, table = learn_schema(read_table(matrix))
    assert table.columns is matrix
    assert encode(schema, matrix, [0]).columns is matrix
    frame = pd.DataFrame({"size": matrix[:, 0], "colour": list("aab")})
    assert np.shares_memory(learn_schema(read_table(frame))[1].column(0), frame["size"].to_numpy())


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (np.ma.array([1, 2, 3], mask=[0, 1, 0]), [1, None, 3]),
        (np.ma.array(["b", "hidden", "a"], mask=[0, 1, 0]), [1, None, 0]),
        (np.ma.array([1.5, {}, 3], mask=[0, 1, 0], dtype=object), [1.5, None, 3]),
        (np.array(["b", "nan", "a"]), [1, None, 0]),
        (np.array(["b", "nan", "a"], ">U3"), [1, None, 0]),
        (np.array([b"b", b"nan", b"abcde"]), [1, None, 0]),
        (
            ["b", pd.NA, np.float32("nan"), pd.NaT, np.datetime64("NaT", "s"), np.nan],
            [0] + [None] * 5,
        ),
        ([1.5, pd.NA, True], [1.5, None, 1]),
        (pd.array(["b", None, "a"], dtype="string[python]"), [1, None, 0]),
        (pd.arrays.SparseArray([1.0, np.nan, 3.0]), [1, None, 3]),
        (pd.array([1, None, 3], dtype="UInt8"), [1, None, 3]),
        (np.array([1, 2**63], np.uint64), [1, 2**63]),
        (np.array(["1970-01-02", "NaT"], ">M8[D]"), [DAY, None]),
        (np.array([1999], "m8[ns]"), [1]),
        (pd.period_range("1970-01", periods=2, freq="M"), [0, 31 * DAY]),
        (pd.Series(pd.to_datetime(["1970-01-01 10:00"]).tz_localize("Asia/Tokyo")), [HOUR]),
        (pl.Series([datetime(1970, 1, 1, 10)]).dt.replace_time_zone("Asia/Tokyo"), [HOUR]),
        ([datetime(1970, 1, 1, 10, tzinfo=TOKYO), pd.Timestamp(0, tz="UTC")], [HOUR, 0]),
        (pa.array(["b", None, "a"], pa.string_view()), [1, None, 0]),
        (pl.Series(["b", None, "a"] * 100, dtype=pl.Categorical), [1, None, 0] * 100),
        (range(3), [0, 1, 2]),
        ([pa.scalar(1.5), np.array(2), pa.scalar(None)], [1.5, 2, None]),
        ([pd.Period("1970-02"), pd.Timestamp("1970-01-02")], [31 * DAY, DAY]),
        (pd.cut([9, 1, 5], 3), [2, 0, 1]),
        (pa.DictionaryArray.from_arrays([0, 1, 2], ["b", "a", "b"]), [1, 0, 1]),
        (pd.Categorical([None], ordered=True), [None]),
    ],
)
def test_less_common_columns(values, expected):
    assert learn_column(values)[1] == expected


@pytest.mark.parametrize(
    "values",
    [
        pd.Categorical(["L", None, "S"], ["S", "M", "L"], ordered=True),
        pl.Series(["L", None, "S"], dtype=pl.Enum(["S", "M", "L"])),
        pa.DictionaryArray.from_arrays(pa.array([2, None, 0], "u1"), list("SML"), ordered=True),
    ],
)
def test_an_ordered_column_keeps_its_declared_levels(values):
    feature, numbers = learn_column(values)
    assert (feature.kind, feature.levels, numbers) == (Kind.ORDERED, tuple("SML"), [2, None, 0])


def test_an_unordered_categorical_has_its_observed_levels_sorted():
    feature, numbers = learn_column(pd.Categorical([10, 9], [10, 3, 9]))
    assert (feature.kind, feature.levels, numbers) == (Kind.CATEGORY, (9, 10), [1, 0])
    chunks = pa.chunked_array([pa.array([text]).dictionary_encode() for text in "ba"])
    assert learn_column(chunks)[1] == [1, 0]


@pytest.mark.parametrize("container", [list, pl.Series, pa.array, lambda v: pd.array(v, "Int64")])
def test_large_integers_stay_distinct_levels_beside_a_gap(container):
    values = [2**60 + 1, None, 2**60]
    feature, numbers = learn_column(container(values), categorical_features=["x"])
    assert (feature.levels, numbers) == ((2**60, 2**60 + 1), [1, None, 0])


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pl.Series, pa.array])
def test_many_distinct_values_keep_their_rows(container):
    numbers = np.random.default_rng(0).integers(0, 5000, 20_000) * 1_000_003
    for values in (numbers, numbers / 7, np.char.add("值", numbers.astype(str))):
        feature, codes = learn_column(container(values.tolist()), categorical_features=[0])
        levels, expected = np.unique(values, return_inverse=True)
        assert (list(feature.levels), codes) == (levels.tolist(), expected.tolist())


def test_an_array_of_text_is_read_like_the_frame():
    rows = [["青绿", 0.697], ["乌黑", float("nan")], [float("nan"), 2.0]]
    assert quietly(learn, np.array(rows))[1] == learn(pd.DataFrame(rows))[1]


class TestMatchingColumns:
    schema = learn({"wt (kg)": [1.5], "wt-kg": [2.5]})[0]

    @pytest.mark.parametrize("container", [dict, pd.DataFrame, pl.DataFrame, records])
    @pytest.mark.parametrize("rows", [1, 2])
    def test_by_name_in_any_order_ignoring_extras(self, container, rows):
        data = {"wt-kg": [4.0] * rows, "wt (kg)": [3.0] * rows}
        assert reread(self.schema, container(data)) == [[3] * rows, [4] * rows]
        data["extra"] = [[1, 2]] * rows
        assert reread(self.schema, container(data)) == [[3] * rows, [4] * rows]

    def test_by_position_when_either_side_has_no_names(self):
        assert reread(self.schema, np.array([[3, 4]])) == [[3], [4]]
        assert reread(self.schema, pd.DataFrame([[3, 4]])) == [[3], [4]]
        assert reread(learn(NUMBERS)[0], {"b": [3], "a": [4]}) == [[3], [4]]

    @pytest.mark.parametrize("labels", [[0, 1], [1, 0], [2019, 2020]])
    def test_integer_labels_are_matched_too(self, labels):
        frame = pd.DataFrame(NUMBERS, columns=labels)
        assert reread(learn(frame)[0], frame.iloc[:, ::-1]) == NUMBERS.T.tolist()

    @pytest.mark.parametrize("X", [{"wt-kg": 1, "wt": 2}, pd.DataFrame({"wt-kg": [1], "wt": [2]})])
    def test_an_absent_column_is_an_error(self, X):
        with pytest.raises(ValueError, match=r"lacks .*'wt \(kg\)'.* rename .*'wt'"):
            encode(self.schema, X, [1])

    def test_an_identifier_may_be_absent(self):
        schema, _ = quietly(learn, {"id": [1, 2], "size": [5, 6]})
        assert reread(schema, {"size": [7, 8]}) == [None, [7, 8]]

    @pytest.mark.parametrize("X", [np.ones((2, 3)), [[1, 2, 3]]])
    def test_a_wrong_width_is_an_error(self, X):
        with pytest.raises(ValueError, match="X has 3 features, but ctree is expecting 2"):
            encode(self.schema, X, [0])

    @pytest.mark.parametrize(
        "X", [[], {}, np.empty((0, 2)), pd.DataFrame(), pd.DataFrame(columns=["wt-kg", "wt (kg)"])]
    )
    def test_no_rows(self, X):
        assert reread(self.schema, X) == [[], []]

    def test_only_used_columns_are_read(self):
        table = encode(self.schema, {"wt (kg)": ["junk", {}], "wt-kg": [1, 2]}, [1])
        assert table.column(0) is None


@pytest.mark.parametrize(
    ("X", "error", "message"),
    [
        (None, TypeError, "X must be a table.* Got None"),
        ("table.csv", TypeError, "X must be a table.* Got 'table.csv'"),
        (pl.LazyFrame({"a": [1]}), TypeError, r"collect\(\)"),
        ([1, 2], ValueError, "Reshape your data"),
        (["ab", "cd"], ValueError, "Reshape your data"),
        (pd.Series([1, 2]), ValueError, "Reshape your data"),
        (np.ones((2, 2, 2)), ValueError, "3 dimension"),
        ([], ValueError, "X has no rows"),
        (np.ones((3, 0)), ValueError, r"0 feature\(s\) \(shape=\(3, 0\)\)"),
        ([[1, 2], [3]], ValueError, r"Row 1 of X is \[3\]"),
        ([[1, 2], "ab"], ValueError, "Row 1 of X is 'ab'"),
        ([{"a": 1}, [1]], TypeError, "Row 1 of X"),
        ({"a": [1, 2], "b": [1]}, ValueError, "Column 'b' has 1 values"),
        ({"a": [1, 2], "b": "xy"}, TypeError, "Column 'b' must be a sequence"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), ValueError, "'a' is repeated"),
        ({1: [1], "1": [2]}, ValueError, "'1' is repeated"),
        ({"a": [1, [2, 3]]}, TypeError, r"Column 'a' holds the list \[2, 3\]"),
        ({"a": [(1, 2)]}, TypeError, "Column 'a' holds the tuple"),
        ({"a": [object()]}, TypeError, "Column 'a' holds the object"),
        ({"a": np.ones((2, 2))}, TypeError, "Column 'a' holds the ndarray"),
        (pl.DataFrame({"a": [[1]]}), TypeError, "Column 'a' holds the list"),
        (pa.table({"a": [{"b": 1}]}), TypeError, "Column 'a' holds the dict"),
        ({"a": [1, 2j]}, ValueError, "Complex data not supported. Column 'a' holds 2j"),
        (np.ones((1, 1), complex), ValueError, "Complex data not supported"),
        ({"a": [10**400]}, ValueError, "Column 'a' holds a number too large"),
        (sparse.coo_array((10**6, 10**6)), ValueError, "sparse .* the limit is 4 GiB"),
        (np.broadcast_to(np.int8(0), (2**31, 1)), ValueError, "the limit is 2,147,483,647"),
    ],
)
def test_what_is_not_a_table_is_refused(X, error, message):
    with pytest.raises(error, match=message):
        learn(X)


@pytest.mark.parametrize(
    "labels",
    [["a", "b"], [1, True], [1, 0], pd.CategoricalIndex(["b", "a"]), [("a", "x"), ("a", "")]],
)
def test_each_pandas_column_is_read_from_its_own_place(labels):
    frame = pd.DataFrame({"a": [0.5, 1.5], "b": [3, 4]}).set_axis(labels, axis=1)
    assert learn(frame)[1] == [[0.5, 1.5], [3, 4]]
