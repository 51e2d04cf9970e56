"""Turning a table into the engine's numbers under a schema, at fit and at predict alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctree._data import coding
from ctree._data.columns import ENGINE_TYPES, Column, Family, engine_numbers, translate
from ctree._data.kinds import SPELLINGS
from ctree._data.messages import column_subject, listing, show, warn
from ctree._data.one_row import encode_plain_row
from ctree._data.schema import Feature, Kind, Schema
from ctree._data.spelling import Spelling, spell_all
from ctree._data.tables import RawTable, numbered, read_table
from ctree._engine.inputs import MAX_ROWS, UNSEEN, EncodedTable

_CELLS_GATHERED_PER_CELL_READ = 5  # in the same time
_FAMILY_OF = {Kind.NUMBER: Family.NUMBER, Kind.DATE: Family.DATE, Kind.DURATION: Family.DURATION}
_EXPECTED = {
    Kind.NUMBER: "a number",
    Kind.DATE: "a date, or text such as 2024-01-31",
    Kind.DURATION: "a duration or a time of day",
}


def encode(schema: Schema, X: Any, used: Sequence[int]) -> EncodedTable:
    """Encode the ``used`` columns of a table to be predicted."""
    if (
        type(X) is np.ndarray
        and schema.all_numbers
        and X.shape[1:] == (len(schema.features),)
        and X.dtype in ENGINE_TYPES
        and X.flags.aligned
        and len(X) <= MAX_ROWS
    ):
        return EncodedTable(X, len(X))
    if (row := encode_plain_row(schema, X, used)) is not None:
        return row
    table = read_table(X)
    positions = locate(schema, table)
    if len(used) * _CELLS_GATHERED_PER_CELL_READ >= table.column_count:
        table = table.gathered()
    if table.matrix is not None and schema.all_numbers and positions == range(table.column_count):
        return EncodedTable(engine_numbers(table.matrix), table.row_count)
    columns: list[NDArray[Any] | None] = [None] * len(schema.features)
    for index in used:
        feature = schema.features[index]
        if feature.kind is not Kind.IGNORED:
            column = table.column(positions[index], feature.name)
            columns[index] = numbers = encode_column(feature, column)
            if feature.kind is Kind.DATE and not np.isnan(numbers).all():
                _warn_of_changed_zoning(feature, column)
    return EncodedTable(columns, table.row_count)


def locate(schema: Schema, table: RawTable) -> Sequence[int]:
    """Return where each of the schema's columns is in the table; -1 for an absent identifier."""
    count = len(schema.features)
    if table.headers == schema.names or not (table.row_count or table.column_count):
        return range(count)
    if table.headers is not None:
        positions = {name: index for index, name in enumerate(table.headers)}
        if schema.needed_names <= positions.keys():
            return [positions.get(name, -1) for name in schema.names]
        if schema.named and table.named:
            raise _absent_columns(schema, table.headers)
        if not schema.named and positions.keys() == set(numbered("", count)):
            return [positions[name] for name in numbered("", count)]
    check_column_count(schema, table.column_count)
    return range(count)


def check_column_count(schema: Schema, column_count: int) -> None:
    """Refuse a table whose columns cannot be paired with the schema's by position."""
    if column_count != (count := len(schema.features)):
        raise ValueError(
            f"X has {column_count} features, but ctree is expecting {count} features as "
            f"input. Pass the training columns in their order: {listing(schema.names)}."
        )


def is_own_index(feature: Feature, dtype: np.dtype[Any]) -> bool:
    """Tell if each cell is its level's index already, as a boolean is, also for levels 0 and 1."""
    return dtype.kind == "b" and feature.levels == (False, True)


def encode_column(feature: Feature, column: Column) -> NDArray[Any]:
    """Encode one column as its feature asks."""
    if feature.kind in _FAMILY_OF:
        return _as_numbers(column, feature.kind, feature.name)
    if is_own_index(feature, column.data.dtype):
        return column.data
    codes, values = column.coded()
    levels = column.levels(values)
    indexes = list(map(feature.level_index.find, levels))
    if UNSEEN in indexes:
        present = coding.count_codes(codes, len(levels)).nonzero()[0].tolist()
        if unseen := [levels[code] for code in present if indexes[code] == UNSEEN]:
            warn(
                f"{column_subject(feature.name)} holds values that were not seen in training: "
                f"{listing(unseen, 5)}. No test of the tree has a branch for them."
            )
    return translate(codes, indexes, np.nan, np.float32)


def _as_numbers(column: Column, kind: Kind, name: str) -> NDArray[Any]:
    numbers, bad_row = convert(column, kind)
    if bad_row is not None:
        raise ValueError(
            f"{column_subject(name)} held {kind}s in training, but row {bad_row} holds "
            f"{show(column.cell(bad_row))}. Pass {_EXPECTED[kind]}, or None for a missing value."
        )
    return numbers


def convert(column: Column, kind: Kind) -> tuple[NDArray[Any], int | None]:
    """Return a column as numbers or microseconds, and the first row that is not one, if any."""
    if column.values is None:
        is_wrong = column.family is not _FAMILY_OF[kind]
        return column.data, _first(~np.isnan(column.data)) if is_wrong else None
    codes, values = column.coded()
    if len(values) and isinstance(values[0], str):
        spellings, numbers = spell_all(values.tolist())
        wrong = ~np.isin(spellings, (Spelling.BLANK, *SPELLINGS[kind]))
    else:
        numbers, wrong = values, np.full(len(values), kind is not Kind.NUMBER)
    wrong_row = _first(translate(codes, wrong, False, np.int32)) if wrong.any() else None
    return translate(codes, numbers, np.nan, np.float64), wrong_row


def _warn_of_changed_zoning(feature: Feature, column: Column) -> None:
    """Warn of local times compared with UTC ones, which are hours out without looking wrong."""
    zoned = column.zoned
    if column.values is not None:  # the dates are written as text
        zoned = Spelling.ZONED_DATE in spell_all(column.values.tolist())[0]
    if zoned != feature.zoned:
        then, now = ("no", "one") if zoned else ("a", "none")
        warn(
            f"{column_subject(feature.name)} had {then} time zone in training, but has {now} here. "
            "Times without a zone are taken as UTC. If they are local, write these as in training."
        )


def _first(marks: NDArray[Any]) -> int | None:
    return int(marks.argmax()) if marks.any() else None


def _absent_columns(schema: Schema, headers: Sequence[str]) -> ValueError:
    wanted = schema.needed_names.difference(headers)
    absent = [name for name in schema.names if name in wanted]
    trained = set(schema.names)
    others = [name for name in headers if name not in trained]
    hint = f", or rename them if they are among {listing(others)}" if others else ""
    return ValueError(
        f"X lacks columns that the model was trained on: {listing(absent)}. "
        f"Add them, with None where the value is not known{hint}."
    )
