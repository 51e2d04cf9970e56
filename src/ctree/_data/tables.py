"""Telling containers apart, and finding their names, rows and columns."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from functools import lru_cache, partial
from itertools import chain
from numbers import Complex
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctree._data.cells import are_plain_rows, gather_rows
from ctree._data.columns import Column, from_array, from_cells
from ctree._data.frames import from_library, is_from, is_sparse, refuse_dask
from ctree._data.gathering import Gathered, gather_frame, gather_objects
from ctree._data.messages import column_subject, show
from ctree._data.pairing import warn_of_reordered_rows
from ctree._data.sparse import made_dense
from ctree._data.values import UnreadableError
from ctree._engine.inputs import MAX_ROWS


class RawTable(NamedTuple):
    """A container's columns, each read only when it is asked for."""

    row_count: int
    column_count: int
    headers: tuple[str, ...] | None  # the container's own column labels, as text
    source: Callable[[int], Any]  # a column, in whatever type the container keeps it
    matrix: NDArray[Any] | None = None  # all the columns, when they are one array of numbers
    gather: Callable[[], Gathered] | None = None

    @property
    def named(self) -> bool:
        """Whether the columns have names, which pandas' default 0, 1, 2, ... are not."""
        return self.headers is not None and self.headers != numbered("", self.column_count)

    @property
    def names(self) -> tuple[str, ...]:
        """The columns' names, or ``feature_0``, ``feature_1``, ..."""
        if self.headers is not None and self.named:
            return self.headers
        return numbered("feature_", self.column_count)

    def gathered(self) -> RawTable:
        """Return the table read in one piece, if it is all numbers and that beats reading each."""
        cells = self.gather() if self.gather else None
        if isinstance(cells, np.ndarray):
            return _from_array(cells)._replace(headers=self.headers)
        return self if cells is None else self._replace(source=cells.__getitem__, gather=None)

    def column(self, index: int, name: str) -> Column:
        """Read one column, which messages call ``name``."""
        return read_column(self.source(index), column_subject(name))


_EMPTY = RawTable(0, 0, None, lambda index: ())  # stands for no rows of any columns


@lru_cache(maxsize=16)
def numbered(prefix: str, count: int) -> tuple[str, ...]:
    """Return the names of columns that have only a position."""
    return tuple(f"{prefix}{index}" for index in range(count))


def read_table(X: Any) -> RawTable:
    """Find the columns of any supported container."""
    table = X if isinstance(X, RawTable) else _table_of(X)
    if not (table.row_count or table.column_count):
        return _EMPTY
    check_row_count(table.row_count, "X")
    if table.headers and len(set(table.headers)) < table.column_count:
        repeated = next(name for name, count in Counter(table.headers).items() if count > 1)
        raise ValueError(
            f"The column name {repeated!r} is repeated. Rename or drop one of those columns."
        )
    return table


def read_row(row: Any) -> RawTable:
    """Read one row: a dict, a series, a sequence of values, or a table of one row."""
    if is_from("pandas", row, "Series"):
        row = [row]
    elif isinstance(row, np.void) or (isinstance(row, np.ndarray) and _is_vector(row)):
        row = np.asanyarray(row)[np.newaxis]
    elif is_from("polars", row, "Series"):
        row = [row.to_list()]
    elif isinstance(row, list | tuple) and not isinstance(row, RawTable) and not _has_rows(row):
        row = [row]
    table = read_table(row)
    if table.row_count != 1:
        raise ValueError(f"row must be one row, but it has {table.row_count:,}. Select one.")
    return table


def read_column(source: Any, subject: str) -> Column:
    """Read any one-dimensional container. Messages start with ``subject``."""
    try:
        if isinstance(source, np.ndarray):
            return from_array(source) if source.ndim == 1 else from_cells(list(source))
        if isinstance(source, list | tuple):
            return from_cells(source)
        return from_library(source) or from_cells(list(source))
    except UnreadableError as error:
        raise _unreadable(subject, error.args[0]) from None


def check_row_count(row_count: int, subject: str) -> None:
    """Refuse more rows than the engine can number."""
    if row_count > MAX_ROWS:
        raise ValueError(
            f"{subject} has {row_count:,} rows, and the limit is {MAX_ROWS:,}. Pass fewer at once."
        )


def is_cell(thing: object) -> bool:
    """Tell a single value from a container of values."""
    if isinstance(thing, str | bytes) or getattr(thing, "ndim", None) == 0:
        return True
    return not hasattr(thing, "__len__")


def _table_of(X: Any) -> RawTable:
    if isinstance(X, np.ndarray):
        return _from_array(X)
    if isinstance(X, list | tuple):
        return _from_rows(X)
    if is_sparse(X):  # before mappings: one format is a dict
        return _from_sparse(X)
    if isinstance(X, Mapping):
        return _from_rows([X]) if X and all(map(is_cell, X.values())) else _from_mapping(X)
    if is_from("pandas", X, "DataFrame"):
        return _from_pandas(X)
    if is_from("polars", X, "DataFrame"):
        return _with_headers(X.height, X.columns, X.to_series)
    if is_from("pyarrow", X, "Table", "RecordBatch"):
        return _with_headers(X.num_rows, X.schema.names, X.column)
    refuse_dask(X, "X")
    if hasattr(X, "__array__"):
        return _from_array(np.asarray(X))
    if isinstance(X, Sequence) and not is_cell(X):
        return _from_rows(X)
    way_out = " Call its collect() first." if hasattr(X, "collect") else ""
    raise TypeError(
        "X must be a table: an array, a data frame, a mapping of names to columns, or a list of "
        f"rows. Got {show(X) if isinstance(X, str | None) else type(X).__name__}.{way_out}"
    )


def _with_headers(
    row_count: int, labels: Collection[Any], source: Callable[[int], Any]
) -> RawTable:
    return RawTable(row_count, len(labels), tuple(map(str, labels)), source)


def _from_array(array: NDArray[Any]) -> RawTable:
    fields = array.dtype.names
    if fields and array.ndim == 1:
        return _with_headers(len(array), fields, lambda index: array[fields[index]])
    if array.shape == (0,):
        return _EMPTY
    if array.ndim != 2:
        raise _not_two_dimensional(array.ndim)
    if type(array) is not np.ndarray and not np.ma.is_masked(array):
        array = np.asarray(array)
    is_plain = type(array) is np.ndarray
    matrix = array if is_plain and array.dtype.kind in "fiu" else None
    gather = partial(gather_objects, array) if is_plain and array.dtype == object else None
    return RawTable(len(array), array.shape[1], None, array.T.__getitem__, matrix, gather)


def _from_pandas(frame: Any) -> RawTable:
    labels = frame.columns.tolist()
    if set(map(type, labels)) == {str}:  # a look-up by name takes under half the time
        table = _with_headers(len(frame), labels, lambda index: frame[labels[index]])
    else:
        table = _with_headers(len(frame), labels, lambda index: frame.iloc[:, index])
    return table._replace(gather=partial(gather_frame, frame))


def _from_sparse(matrix: Any) -> RawTable:
    if matrix.ndim != 2:
        raise _not_two_dimensional(matrix.ndim)
    return _from_array(made_dense(matrix))


def _from_mapping(mapping: Mapping[Any, Any]) -> RawTable:
    columns = list(mapping.values())
    for name, column in mapping.items():
        refuse_dask(column, column_subject(str(name)))
        if is_cell(column) or isinstance(column, Mapping | set | frozenset):
            raise TypeError(
                f"{column_subject(str(name))} must be a sequence with a value for each row, but "
                f"it is {show(column)}. Pass a list or an array."
            )
        if len(column) != len(columns[0]):
            raise ValueError(
                f"{column_subject(str(name))} has {len(column):,} values, but the first column "
                f"has {len(columns[0]):,}. Give every column a value for each row."
            )
    warn_of_reordered_rows(**{f"X[{name!r}]": column for name, column in mapping.items()})
    return _with_headers(len(columns[0]) if columns else 0, mapping.keys(), columns.__getitem__)


def _from_rows(rows: Sequence[Any]) -> RawTable:
    if not rows:
        return _EMPTY
    refuse_dask(first := rows[0], "Each item of X")
    if _is_record(first):
        return _from_records(rows)
    if is_cell(first):
        raise _not_two_dimensional(1)
    width = len(first)
    if not are_plain_rows(rows, width):
        _check_rows(rows, width)
    if all(type(row) is np.ndarray and row.dtype == first.dtype for row in rows):
        return _from_array(np.array(rows))
    headers = getattr(first, "_fields", None)
    table = RawTable(len(rows), width, headers, lambda index: [row[index] for row in rows])
    return table._replace(gather=partial(gather_rows, rows, width))


def _check_rows(rows: Sequence[Any], width: int) -> None:
    for number, row in enumerate(rows):
        if is_cell(row) or isinstance(row, Set) or _is_record(row) or len(row) != width:
            raise ValueError(
                f"Row {number} of X is {show(row)}, but each row must be a sequence of {width} "
                "values, as the first is. Write None for a missing value."
            )


def _from_records(rows: Sequence[Any]) -> RawTable:
    for number, row in enumerate(rows):
        if type(row) is not dict and not _is_record(row):
            raise TypeError(
                f"Row {number} of X is {show(row)}, but the first row has names. "
                "Make every row a dict."
            )
    keys = list(dict.fromkeys(chain.from_iterable(row.keys() for row in rows)))
    return _with_headers(len(rows), keys, lambda index: [row.get(keys[index]) for row in rows])


def _is_record(row: object) -> bool:
    return isinstance(row, Mapping) or is_from("pandas", row, "Series")


def _is_vector(array: NDArray[Any]) -> bool:
    return array.ndim == 1 and not array.dtype.names


def _has_rows(items: Iterable[object]) -> bool:
    return not any(map(is_cell, items))


def _not_two_dimensional(dimensions: int) -> ValueError:
    return ValueError(
        f"X must have rows and columns, but it has {dimensions} dimension(s). Reshape your data: "
        "[values] is one row, and [[value] for value in values] is one column."
    )


def _unreadable(subject: str, value: object) -> Exception:
    if isinstance(value, int):
        return ValueError(f"{subject} holds a number too large for a float64. Rescale it.")
    if isinstance(value, Complex):
        return ValueError(
            f"Complex data not supported. {subject} holds {show(value)}. "
            "Pass the real and imaginary parts as two columns."
        )
    return TypeError(
        f"{subject} holds the {type(value).__name__} {show(value)}, but each value of the argument "
        "must be a string, a number, a boolean or a date. Convert it or spread it over columns."
    )
