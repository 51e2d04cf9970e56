"""Learning a schema from a training table."""

from collections.abc import Iterable
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctree._data import coding
from ctree._data.columns import Column, engine_numbers
from ctree._data.encoding import encode_column
from ctree._data.kinds import FEW_LEVELS, Rules, decide, is_identifier_name, needs_values
from ctree._data.messages import column_subject, listing, show
from ctree._data.notices import announce
from ctree._data.schema import Feature, Kind, Schema
from ctree._data.summary import summarise
from ctree._data.tables import RawTable
from ctree._engine.inputs import MAX_LEVELS_TIMES_CLASSES, EncodedTable


def learn_schema(
    table: RawTable,
    *,
    categorical_features: Any = None,
    discrete_numbers: bool = False,
    keep: NDArray[Any] | None = None,
    keep_identifiers: bool = False,
) -> tuple[Schema, EncodedTable]:
    """Decide every column's kind and encode it, looking only at the rows numbered in ``keep``."""
    _require_cells(table)
    table = table.gathered()
    row_count = table.row_count if keep is None else len(keep)
    if table.matrix is not None and categorical_features is None:
        matrix = engine_numbers(table.matrix if keep is None else table.matrix[keep])
        schema = _schema_of_numbers(table.names, table.named)
        if schema and not (discrete_numbers and _may_be_label_encoded(matrix)):
            return schema, EncodedTable(matrix, row_count)
    chosen = chosen_columns(categorical_features, table.names)
    features, columns = [], []
    for index, name in enumerate(table.names):
        column = table.column(index, name)
        rules = Rules(chosen[index], discrete_numbers, keep_identifiers)
        feature, numbers = _learn_column(name, column if keep is None else column.take(keep), rules)
        features.append(feature)
        columns.append(numbers)
    announce(features, chosen)
    return Schema(tuple(features), table.named), EncodedTable(columns, row_count)


def chosen_columns(categorical_features: Any, names: tuple[str, ...]) -> list[bool]:
    """Mark the columns that ``categorical_features`` gives by name, by position or as a mask."""
    if categorical_features is None:
        return [False] * len(names)
    is_many = isinstance(categorical_features, Iterable) and not isinstance(
        categorical_features, str
    )
    items = list(categorical_features) if is_many else [categorical_features]
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        if len(items) != len(names):
            raise ValueError(
                f"categorical_features is a mask of {len(items)} values, but X has "
                f"{len(names)} columns. Give one value per column, or the columns' names."
            )
        return list(map(bool, items))
    positions = {name: index for index, name in enumerate(names)}
    chosen = {_position_of(item, positions) for item in items}
    return [index in chosen for index in range(len(names))]


def check_class_count(schema: Schema, class_count: int) -> None:
    """Refuse a column whose table of levels by classes would be too large to count in."""
    for feature in () if schema.all_numbers else schema.features:
        if len(feature.levels) * class_count > MAX_LEVELS_TIMES_CLASSES:
            raise ValueError(
                f"{column_subject(feature.name)} has {len(feature.levels):,} levels and y has "
                f"{class_count:,} classes, and the limit on their product is "
                f"{MAX_LEVELS_TIMES_CLASSES:,}. Merge rare levels or classes, or drop the column."
            )


def _learn_column(name: str, column: Column, rules: Rules) -> tuple[Feature, NDArray[Any] | None]:
    feature = decide(name, summarise(column, needs_values(name, column, rules)), rules)
    return feature, None if feature.kind is Kind.IGNORED else encode_column(feature, column)


@lru_cache(maxsize=16)
def _schema_of_numbers(names: tuple[str, ...], named: bool) -> Schema | None:
    """Return the schema of a matrix of numbers, unless a column's name calls for a closer look."""
    if any(map(is_identifier_name, names)):
        return None
    return Schema(tuple(Feature(name, Kind.NUMBER) for name in names), named)


def _may_be_label_encoded(matrix: NDArray[Any]) -> bool:
    return any(coding.all_whole_up_to(column, FEW_LEVELS) for column in matrix.T)


def _require_cells(table: RawTable) -> None:
    shape = (table.row_count, table.column_count)
    if not table.row_count:
        raise ValueError(
            f"X has no rows: 0 sample(s) (shape={shape}) while a minimum of 1 is required."
        )
    if not table.column_count:
        raise ValueError(
            f"X has no columns: 0 feature(s) (shape={shape}) while a minimum of 1 is required."
        )


def _position_of(item: object, positions: dict[str, int]) -> int:
    count = len(positions)
    if isinstance(item, str) and item in positions:
        return positions[item]
    if isinstance(item, Integral) and not isinstance(item, bool) and -count <= int(item) < count:
        return int(item) % count
    raise ValueError(
        f"categorical_features holds {show(item)}, which is not a column of X. Give positions "
        f"from 0 to {count - 1}, or names among {listing(list(positions))}."
    )
