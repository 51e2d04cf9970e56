"""Columns of pandas, polars and Arrow, read without importing a library that is not loaded."""

import sys
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctree._data.cells import code_cells
from ctree._data.columns import Column, Family, from_array, from_cells, from_codes
from ctree._data.hashing import code_records, code_texts

# Up to these, Python strings cost less than the calls that would spare them.
_FEW_ARROW_ROWS = 30
_FEW_POLARS_ROWS = 4000


def is_from(library: str, thing: object, *type_names: str) -> bool:
    """Tell whether the thing has one of these types, which needs their library to be loaded."""
    module = sys.modules.get(library)
    return module is not None and isinstance(thing, attrgetter(*type_names)(module))


def is_sparse(thing: object) -> bool:
    """Tell a SciPy sparse matrix or array."""
    return is_from("scipy.sparse", thing, "spmatrix", "sparray")


def is_dask(thing: object) -> bool:
    """Tell a Dask collection, quickly enough for a prediction of one row."""
    return "dask" in sys.modules and type(thing).__module__.startswith("dask.")


def refuse_dask(thing: object, subject: str) -> None:
    """Refuse a Dask collection, which reading it here would bring whole into this process."""
    if is_dask(thing):
        raise TypeError(
            f"{subject} is a Dask collection, which only fit, predict, predict_proba, apply, "
            "score, rank_features and the measures take, and then for every argument. "
            "Call its compute() first if it fits in memory."
        )


def from_library(source: Any) -> Column | None:
    """Read a series or array of one of the three libraries; return None for anything else."""
    if is_from("pandas", source, "Series", "Index"):
        is_numpy = isinstance(source.dtype, np.dtype)
        return from_array(source.to_numpy()) if is_numpy else _from_pandas(source.array)
    if is_from("polars", source, "Series"):
        return _from_polars(source)
    if is_from("pyarrow", source, "Array", "ChunkedArray"):
        return _from_arrow(source)
    if is_from("pandas.api.extensions", source, "ExtensionArray"):
        return _from_pandas(source)
    return None


def _from_pandas(array: Any) -> Column:
    pandas, dtype = sys.modules["pandas"], array.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        return from_codes(array.codes, dtype.categories.tolist(), _categorical(dtype.ordered))
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return from_array(np.asarray(array.tz_convert(None)))._replace(zoned=True)
    if isinstance(dtype, pandas.PeriodDtype):
        return from_array(np.asarray(array.to_timestamp()))
    if isinstance(array, pandas.arrays.ArrowExtensionArray):
        return _from_arrow(array.__arrow_array__())
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        filled = array.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return from_array(filled).with_gaps(array.isna())
    return from_array(np.asarray(array))


def _from_polars(series: Any) -> Column:
    polars, dtype = sys.modules["polars"], series.dtype
    if dtype == polars.Enum:
        codes = series.to_physical().cast(polars.Int32).fill_null(-1).to_numpy()
        return from_codes(codes, dtype.categories.to_list(), Family.ORDERED)
    if dtype in (polars.String, polars.Categorical):
        family = Family.TEXT if dtype == polars.String else Family.CATEGORY
        return from_codes(*_code_polars_text(series), family)
    if dtype.is_decimal():
        return _from_polars(series.cast(polars.String).cast(polars.Float64))
    if dtype == polars.Time:
        return _from_polars(series.cast(polars.Int64).cast(polars.Duration("ns")))
    if dtype.is_float() or dtype.is_temporal():
        zoned = getattr(dtype, "time_zone", None) is not None
        return from_array(series.to_numpy())._replace(zoned=zoned)
    if dtype == polars.Boolean or (dtype.is_integer() and "128" not in str(dtype)):
        if not series.null_count():
            return from_array(series.to_numpy())
        filled = series.fill_null(strategy="zero").to_numpy()
        return from_array(filled).with_gaps(series.is_null().to_numpy())
    return from_cells(series.to_list())


def _code_polars_text(series: Any) -> tuple[NDArray[np.int32], list[Any]]:
    """Number the rows by their hashes, which is quicker than polars' own categorical cast."""
    if len(series) > _FEW_POLARS_ROWS:
        codes, first_rows = code_records(series.hash().to_numpy())
        distinct = series.gather(first_rows)
        if distinct.gather(codes).equals(series):  # no two texts shared a hash
            return codes, distinct.to_list()
    return code_cells(series.to_list())


def _from_arrow(array: Any) -> Column:
    arrow, dtype = sys.modules["pyarrow"], array.type
    types = arrow.types
    if types.is_dictionary(dtype):
        return _from_arrow_dictionary(array, _categorical(dtype.ordered))
    if types.is_string(dtype) or types.is_large_string(dtype):
        return from_codes(*_code_arrow_text(array), Family.TEXT)
    if types.is_decimal(dtype):  # by way of text, since the direct cast can be off by one digit
        return _from_arrow(array.cast(arrow.string()).cast(arrow.float64()))
    if types.is_floating(dtype) or (types.is_temporal(dtype) and not types.is_time(dtype)):
        zoned = getattr(dtype, "tz", None) is not None
        return from_array(np.asarray(array))._replace(zoned=zoned)
    if types.is_boolean(dtype) or types.is_integer(dtype):
        if not array.null_count:
            return from_array(np.asarray(array))
        filled = np.asarray(array.fill_null(arrow.scalar(0).cast(dtype)))
        return from_array(filled).with_gaps(np.asarray(array.is_null()))
    return from_cells(array.to_pylist())


def _code_arrow_text(array: Any) -> tuple[NDArray[np.int32], list[Any]]:
    """Number the rows from their buffers, in a fraction of the time of ``dictionary_encode``."""
    if len(array) <= _FEW_ARROW_ROWS:
        return code_cells(array.to_pylist())
    large_string = sys.modules["pyarrow"].large_string()  # whose offsets have 8 bytes
    array = _in_one_chunk(array if array.type == large_string else array.cast(large_string))
    validity, offsets, content = array.buffers()
    ends = np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset)
    return code_texts(
        np.frombuffer(content or b"", np.int8),
        np.require(ends, requirements="A"),  # Dask may deliver them unaligned
        _bits(validity, array.offset, len(array)) if array.null_count else None,
    )


def _bits(bitmap: Any, start: int, count: int) -> NDArray[np.uint8]:
    skipped_bytes, skipped_bits = divmod(start, 8)
    packed = np.frombuffer(bitmap, np.uint8, offset=skipped_bytes)
    return np.unpackbits(packed, count=skipped_bits + count, bitorder="little")[skipped_bits:]


def _in_one_chunk(array: Any) -> Any:
    if not is_from("pyarrow", array, "ChunkedArray"):
        return array
    # Combining copies even a single chunk. It also unifies the chunks' dictionaries.
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def _from_arrow_dictionary(array: Any, family: Family) -> Column:
    array = _in_one_chunk(array)
    indices = array.indices.cast("int64").fill_null(-1) if array.null_count else array.indices
    return from_codes(np.asarray(indices), array.dictionary.to_pylist(), family)


def _categorical(ordered: bool) -> Family:
    return Family.ORDERED if ordered else Family.CATEGORY
