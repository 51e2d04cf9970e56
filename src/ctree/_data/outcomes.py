"""Labels, regression targets and sample weights."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctree._data import coding
from ctree._data.columns import Column, Family, are_whole, engine_numbers, translate
from ctree._data.encoding import convert
from ctree._data.frames import is_from, is_sparse, refuse_dask
from ctree._data.levels import LevelIndex
from ctree._data.messages import listing, show, warn
from ctree._data.notices import warn_of_lookalikes
from ctree._data.schema import Kind
from ctree._data.tables import check_row_count, is_cell, read_column, read_table
from ctree._data.values import plain_value
from ctree._engine.inputs import MAX_CLASSES

MIN_TARGET_SCALE = 1e-140
MAX_MAGNITUDE = 1e100
"""The largest target or weight, so that weighted sums of squares stay finite."""
_USUAL_LABEL_TYPES = frozenset(np.dtype(name) for name in ("bool", "int64", "float64"))


def read_labels(y: Any, row_count: int) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """Return the sorted classes, and each row's class number."""
    y = _outcome_vector(y, row_count)
    if is_from("pandas", y, "Series") and y.dtype in _USUAL_LABEL_TYPES:
        y = y.to_numpy()
    is_numeric = type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "biuf"
    if is_numeric and (ranked := coding.rank_small_numbers(engine_numbers(y))):
        return np.array(ranked[0], y.dtype.type), ranked[1]
    column = read_column(y, "y")
    codes, values = column.coded()
    require_labels(codes, "y")
    present = coding.count_codes(codes, len(values)).nonzero()[0]
    if values.dtype.kind != "i":
        _refuse_non_classes(column, codes, values)
    if len(present) > MAX_CLASSES:
        raise ValueError(
            f"y has {len(present):,} classes, and the limit is {MAX_CLASSES:,}. "
            "Merge rare classes, or use CARTRegressor if y is an amount."
        )
    order = present[values[present].argsort()]
    ranks = np.zeros(len(values) + 1, np.int32)
    ranks[order] = np.arange(len(order))
    numbers = np.empty(row_count, np.int32)
    coding.translate(codes, ranks, numbers)
    return _as_classes(values[order], y), numbers


def encode_labels(classes: NDArray[Any], y: Any, row_count: int) -> NDArray[np.int32]:
    """Return each row's class number among known classes, or -1 for another label."""
    column = read_column(_outcome_vector(y, row_count), "y")
    codes, values = column.coded()
    require_labels(codes, "y")
    known: list[Any] = list(map(plain_value, classes.tolist()))
    labels = column.levels(values)
    numbers = translate(codes, list(map(LevelIndex(known).find, labels)), -1, np.int32)
    # A small fold may hold only a class that training lacked, but never one of another type.
    if row_count and numbers.max() < 0 and isinstance(labels[0], str) != isinstance(known[0], str):
        raise ValueError(
            f"y holds none of the model's classes, {listing(known)}: row 0 holds "
            f"{show(column.cell(0))}. Pass labels as fit was given them."
        )
    return numbers


def require_labels(codes: NDArray[Any], name: str) -> None:
    """Refuse a missing label."""
    if len(codes) and codes[first_gap := codes.argmin()] < 0:
        raise ValueError(
            f"{name} has a missing label (None or NaN) in row {first_gap}. "
            "Drop the rows without a label, or give them one."
        )


def read_targets(y: Any, row_count: int) -> NDArray[np.float64]:
    """Return finite regression targets."""
    way_out = "Drop or correct such rows, or use a classifier if y holds classes."
    targets = _read_amounts(_outcome_vector(y, row_count), "y", -MAX_MAGNITUDE, way_out)
    if row_count and abs(targets[0]) >= MIN_TARGET_SCALE:
        return targets
    largest = np.abs(targets).max(initial=0)
    if 0 < largest < MIN_TARGET_SCALE:
        raise ValueError(
            f"The largest value of y is {largest:g} in size, so its squared errors would vanish. "
            f"Multiply y until it is at least {MIN_TARGET_SCALE:g}."
        )
    return targets


def read_weights(sample_weight: Any, row_count: int) -> NDArray[np.float64] | None:
    """Return weights that are finite, not negative and not all zero; one number weighs all rows."""
    weights = read_part_of_weights(sample_weight, row_count)
    if weights is not None and row_count and not weights.any():
        raise ValueError("sample_weight is zero for every row. Give some row a positive weight.")
    return weights


def read_part_of_weights(sample_weight: Any, row_count: int) -> NDArray[np.float64] | None:
    """Return the weights of a part of a table, which may all be zero."""
    if sample_weight is None:
        return None
    if isinstance(sample_weight, int | float | np.number):
        sample_weight = np.full(row_count, sample_weight)
    vector = read_vector(sample_weight, "sample_weight", row_count)
    return _read_amounts(vector, "sample_weight", 0, "Give a row weight 0 to leave it out.")


def read_vector(values: Any, name: str, row_count: int | None = None) -> Any:
    """Return a container with one value per row, taking it out of a table of one column."""
    refuse_dask(values, name)
    if not hasattr(values, "__len__") and hasattr(values, "__array__"):
        values = np.asarray(values)
    if is_cell(values) or isinstance(values, Mapping | set | frozenset) or is_sparse(values):
        got = show(values) if is_cell(values) else f"a {type(values).__name__}"
        raise TypeError(f"{name} must be a list, array or series with a value per row. Got {got}.")
    if _is_table(values):
        table = read_table(values)
        if table.column_count != 1:
            raise ValueError(
                f"{name} should be a 1d array with one value per row, but it has "
                f"{table.column_count} columns. Pass one of them."
            )
        values = table.source(0)
    check_row_count(len(values), name)
    if row_count is not None and len(values) != row_count:
        raise ValueError(
            f"{name} has {len(values):,} values, but there are {row_count:,} rows. "
            "Their lengths must be the same."
        )
    return values


def _outcome_vector(y: Any, row_count: int) -> Any:
    if type(y) is np.ndarray and y.shape == (row_count,):
        return y
    if y is None:
        raise ValueError("A tree requires y to be passed, but the target y is None.")
    vector = read_vector(y, "y", row_count)
    if _is_table(y if hasattr(y, "__len__") else np.asarray(y)):
        # Whoever filters scikit-learn's class of this warning has loaded it.
        exceptions = sys.modules.get("sklearn.exceptions")
        warn(
            "A column-vector y was passed when a 1d array was expected. Its one column is used.",
            getattr(exceptions, "DataConversionWarning", UserWarning),
        )
    return vector


def _is_table(values: Any) -> bool:
    if isinstance(values, list | tuple):
        return len(values) > 0 and isinstance(values[0], list | np.ndarray)
    return len(getattr(values, "shape", ())) > 1


def _refuse_non_classes(column: Column, codes: NDArray[Any], values: NDArray[Any]) -> None:
    if column.family in (Family.DATE, Family.DURATION):
        raise ValueError(
            f"Unknown label type: y holds times, such as {column.cell(0)}. "
            "Convert them to text to use them as classes."
        )
    if column.mixed:
        raise ValueError(
            f"Unknown label type: y mixes types, or holds times, among {listing(values.tolist())}. "
            "Make the labels all text, all whole numbers or all booleans."
        )
    if column.family is Family.NUMBER:
        fractional = ~are_whole(values)
        if fractional.any() and fractional[codes].any():
            row = int(fractional[codes].argmax())
            raise ValueError(
                f"Unknown label type: continuous. y holds {column.cell(row)} in row {row}, which "
                "is not a class. Use CARTRegressor for amounts, or convert the labels to text."
            )


def _as_classes(values: NDArray[Any], y: Any) -> NDArray[Any]:
    """Give the classes the type that the labels came in, as near as NumPy has one."""
    if isinstance(y, np.ndarray) and y.dtype.kind in "biuf":
        return values.astype(y.dtype.type)
    labels = values.tolist()
    is_text = bool(labels) and isinstance(labels[0], str)
    if is_text:
        warn_of_lookalikes("y", LevelIndex(labels))
    if isinstance(y, np.ndarray) and y.dtype.kind == "S":
        return np.array([label.encode() for label in labels])
    if isinstance(y, np.ndarray) and y.dtype.kind == "U":
        return values.astype(str)
    if values.dtype != object or (is_text and not isinstance(y, list | tuple)):
        return values
    classes = np.array(labels)
    return classes if classes.tolist() == labels else values


def _read_amounts(vector: Any, name: str, lowest: float, way_out: str) -> NDArray[np.float64]:
    column = read_column(vector, name)
    numbers, bad_row = convert(column, Kind.NUMBER)
    numbers = np.ascontiguousarray(numbers, dtype=np.float64)
    in_range = numbers.min(initial=0) >= lowest and numbers.max(initial=0) <= MAX_MAGNITUDE
    if bad_row is None and in_range:
        return numbers
    if bad_row is None:
        bad_row = int(np.argmin((numbers >= lowest) & (numbers <= MAX_MAGNITUDE)))
    value = column.cell(bad_row)
    raise ValueError(
        f"{name} must hold finite numbers from {lowest:g} to {MAX_MAGNITUDE:g}, but row {bad_row} "
        f"{'is missing (NaN)' if value is None else f'holds {show(value)}'}. {way_out}"
    )
