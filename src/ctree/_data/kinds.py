"""The rules that decide a column's kind. They see its name and its summary, never its rows."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctree._data import coding
from ctree._data.columns import Column, Family, are_whole, as_levels
from ctree._data.messages import column_subject, show
from ctree._data.schema import Feature, Kind
from ctree._data.spelling import Spelling, spell_all
from ctree._data.summary import Summary, at_midnight
from ctree._engine.inputs import MAX_LEVELS

FEW_LEVELS = 32
SPELLINGS = {
    Kind.NUMBER: (Spelling.WHOLE, Spelling.FRACTION, Spelling.PADDED),
    Kind.DATE: (Spelling.DATE, Spelling.ZONED_DATE),
    Kind.DURATION: (Spelling.CLOCK,),
}

_IDENTIFIER_NAME = re.compile(
    r"""
      (?<![A-Za-z]) (?i: id | uid | uuid | guid ) (?![A-Za-z])      # id, user_id, ID number, 客户ID
    | (?<=[a-z0-9]) I[dD] (?![a-z])                                 # PassengerId, customerID
    | (?i: row|user|customer|client|account|order|passenger|patient|student|employee|record )
      [\W_]? (?i: id | no | num | number ) \W* $                    # userid, RowNumber, Order No.
    | (?: [编編序学學工单單账帳卡行户戶员員证證] | 手[机機] | 流水 ) [号號] [码碼]? \s* $
    | ^ \W? (?i: index | no\.? | unnamed:\ \d+ ) $ | ^ \#? $        # saved row labels
    """,
    re.VERBOSE,
)
_KIND_OF = {Family.NUMBER: Kind.NUMBER, Family.DATE: Kind.DATE, Family.DURATION: Kind.DURATION}


class Rules(NamedTuple):
    """What the caller asks for one column."""

    categorical: bool = False  # it is named in categorical_features
    discrete_numbers: bool = False  # ID3 reads label-encoded columns as categories
    keep_identifiers: bool = False


def needs_values(name: str, column: Column, rules: Rules) -> bool:
    """Tell whether some rule may read the column's distinct values."""
    if rules.categorical or column.values is not None:
        return True
    if column.family is not Family.NUMBER:
        return False
    if rules.discrete_numbers and coding.all_whole_up_to(column.data, FEW_LEVELS):
        return True
    return not rules.keep_identifiers and is_identifier_name(name)


@lru_cache(maxsize=1024)
def is_identifier_name(name: str) -> bool:
    """Tell whether a name is one that people give to row numbers and keys."""
    return _IDENTIFIER_NAME.search(name) is not None


def decide(name: str, summary: Summary, rules: Rules) -> Feature:
    """Return how to read a column."""
    family, values, counts = summary.family, summary.values, summary.counts
    if values is None or counts is None:
        return Feature(name, _KIND_OF[family], zoned=summary.zoned, date_only=summary.date_only)
    if not counts.any():
        return Feature(name, Kind.NUMBER)  # containers disagree on the type of nothing but gaps
    if rules.categorical or family is Family.CATEGORY:
        return _with_levels(name, Kind.CATEGORY, values[counts > 0], summary)
    if family is Family.ORDERED:
        return _with_levels(name, Kind.ORDERED, values, summary)
    if family is Family.TEXT:
        feature = _decide_text(name, values, counts, rules)
        return feature or _with_levels(name, Kind.CATEGORY, values, summary)
    if _is_row_number(name, values, counts, rules):
        return Feature(name, Kind.IGNORED)
    if rules.discrete_numbers and _is_label_encoded(values):
        return _with_levels(name, Kind.CATEGORY, values, summary)
    return Feature(name, Kind.NUMBER)


def _with_levels(name: str, kind: Kind, values: NDArray[Any], summary: Summary) -> Feature:
    if len(values) > MAX_LEVELS:
        raise ValueError(
            f"{column_subject(name)} has {len(values):,} levels, and the limit is {MAX_LEVELS:,}. "
            "Merge its rare levels, or drop it."
        )
    levels = as_levels(summary.family, values, summary.zoned)
    return Feature(name, kind, tuple(levels if kind is Kind.ORDERED else sorted(levels)))


def _is_row_number(name: str, numbers: NDArray[Any], counts: NDArray[Any], rules: Rules) -> bool:
    if rules.keep_identifiers or not is_identifier_name(name) or counts.max() > 1:
        return False
    return bool(are_whole(numbers).all())


def _is_label_encoded(numbers: NDArray[Any]) -> bool:
    if len(numbers) > FEW_LEVELS:
        return False
    return any(set(numbers.tolist()) == set(range(low, low + len(numbers))) for low in (0, 1))


def _decide_text(
    name: str, texts: NDArray[Any], counts: NDArray[Any], rules: Rules
) -> Feature | None:
    """Return the column as numbers, times or an identifier, or None if it is categories."""
    spellings, numbers = spell_all(texts.tolist())
    rows = np.bincount(spellings, counts, len(Spelling)).tolist()
    kind = _prevailing_kind(rows)
    if kind is not None:
        filled = spellings != Spelling.BLANK
        if kind is Kind.NUMBER and _is_row_number(name, numbers[filled], counts[filled], rules):
            return Feature(name, Kind.IGNORED)
        fitting = np.isin(spellings, SPELLINGS[kind])
        if kind is not Kind.NUMBER or _are_amounts(rows, int(fitting.sum())):
            _refuse_strays(name, kind, texts[filled & ~fitting])
            zoned = rows[Spelling.ZONED_DATE] > 0
            date_only = kind is Kind.DATE and not zoned and at_midnight(numbers)
            return Feature(name, kind, from_text=True, zoned=zoned, date_only=date_only)
    is_identifier = len(texts) > FEW_LEVELS and 2 * len(texts) > sum(rows)
    return Feature(name, Kind.IGNORED) if is_identifier and not rules.keep_identifiers else None


def _prevailing_kind(rows: list[float]) -> Kind | None:
    """Return what over nine tenths of the text that is not blank spells, given rows by spelling."""
    filled_rows = sum(rows) - rows[Spelling.BLANK]
    for kind, spellings in SPELLINGS.items():
        if 10 * sum(rows[spelling] for spelling in spellings) > 9 * filled_rows:
            return kind
    return None


def _are_amounts(rows: list[float], distinct_count: int) -> bool:
    """Tell numbers that measure something from codes."""
    return not rows[Spelling.PADDED] and (
        rows[Spelling.FRACTION] > 0 or distinct_count > FEW_LEVELS
    )


def _refuse_strays(name: str, kind: Kind, strays: NDArray[Any]) -> None:
    if len(strays):
        raise ValueError(
            f"{column_subject(name)} is mostly {kind}s, but it also holds {show(strays[0])}. "
            "Correct such values or make them missing, or name the column in "
            "categorical_features to read it as categories."
        )
