"""Encoding a SciPy sparse matrix for routing, in time and memory that follow its entries."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctree._data.columns import ENGINE_TYPES, engine_numbers, from_array
from ctree._data.encoding import check_column_count, encode, encode_column, is_own_index
from ctree._data.schema import Feature, Kind, Schema
from ctree._data.sparse import MAX_SPARSE_BYTES, checked, dense_size
from ctree._data.tables import check_row_count
from ctree._engine.inputs import EncodedTable
from ctree._engine.sparse_rows import SparseRows

# Converting a matrix costs as much as making so many bytes dense: once, and for each entry.
_BYTES_PER_CONVERSION = 2**18
_BYTES_PER_CONVERTED_ENTRY = 32


def encode_sparse(schema: Schema, matrix: Any, used: Sequence[int]) -> EncodedTable:
    """Do as ``encode`` does, but keep the rows sparse unless dense ones cost less."""
    if matrix.ndim != 2 or not matrix.shape[0]:
        return encode(schema, matrix, used)
    row_count, column_count = map(int, matrix.shape)
    check_row_count(row_count, "X")
    check_column_count(schema, column_count)
    if not used:
        return EncodedTable([None] * column_count, row_count)
    translated = _to_translate(schema, matrix.dtype, used)
    if matrix.format == "csr" and _is_readable(matrix.dtype) and not translated:
        return EncodedTable(SparseRows(matrix), row_count)
    # Times and complex numbers are refused there, with the row that holds the first.
    is_wrong = matrix.dtype.kind == "c" or not all(each.levels for each in translated.values())
    if is_wrong or _is_cheaper_dense(matrix):
        return encode(schema, matrix, used)
    return EncodedTable(_converted(checked(matrix), used, translated), row_count)


def _to_translate(schema: Schema, dtype: np.dtype[Any], used: Sequence[int]) -> dict[int, Feature]:
    """Return the used features whose cells are not yet the numbers that the tree tests."""
    return {
        index: feature
        for index in (() if schema.all_numbers else used)
        if (feature := schema.features[index]).kind is not Kind.NUMBER
        and not is_own_index(feature, dtype)
    }


def _is_readable(dtype: np.dtype[Any]) -> bool:
    return dtype in ENGINE_TYPES or dtype.kind == "b"


def _is_cheaper_dense(matrix: Any) -> bool:
    entry_count = matrix.nnz if matrix.format in ("dok", "lil") else matrix.data.size
    allowance: int = _BYTES_PER_CONVERSION + _BYTES_PER_CONVERTED_ENTRY * entry_count
    return dense_size(matrix) <= min(allowance, MAX_SPARSE_BYTES)


def _converted(matrix: Any, used: Sequence[int], translated: dict[int, Feature]) -> SparseRows:
    if translated:
        return _with_level_indexes(_keep_columns(matrix.tocsc(), used), translated)
    rows = (_keep_columns(matrix, used) if matrix.format == "csc" else matrix).tocsr()
    if not _is_readable(rows.dtype):
        rows = rows.copy()
        rows.sum_duplicates()  # a wider type would sum them differently
        rows.data = engine_numbers(rows.data)
    return SparseRows(rows)


def _keep_columns(matrix: Any, used: Sequence[int]) -> Any:
    """Return a copy of a CSC matrix in which the other columns are empty."""
    part = matrix[:, list(used)]
    starts = part.indptr[np.searchsorted(used, np.arange(matrix.shape[1] + 1))]
    return type(matrix)((part.data, part.indices, starts), shape=matrix.shape)


def _with_level_indexes(matrix: Any, translated: dict[int, Feature]) -> SparseRows:
    """Encode some columns of a CSC matrix, which is changed on the way."""
    matrix.sum_duplicates()
    row_count, column_count = matrix.shape
    values, bases = matrix.data.astype(np.float64), np.zeros(column_count)
    for index, feature in translated.items():
        entries = slice(*matrix.indptr[index : index + 2])
        indexes, bases[index] = _encode_entries(feature, matrix.data[entries], row_count)
        values[entries] = indexes - bases[index]
    matrix.data = values
    return SparseRows(matrix.tocsr(), bases)


def _encode_entries(
    feature: Feature, values: NDArray[Any], row_count: int
) -> tuple[NDArray[Any], float]:
    """Return the level indexes of a column's entries, and that of the rows without one."""
    if len(values) == row_count:  # then 0 must not be reported as an unseen level
        return encode_column(feature, from_array(values)), 0
    indexes = encode_column(feature, from_array(np.append(values, values.dtype.type(0))))
    return indexes[:-1], float(indexes[-1])
