"""A fitted estimator's state as strict JSON text, with one line for each column, node and test."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any, NoReturn

import numpy as np

from ctree._state.estimator import PRUNING_FIELDS, State, check_version
from ctree._state.json_values import from_json, to_json
from ctree._state.reading import demand, demand_types, record, typed
from ctree._state.tree_tables import TABLES
from ctree.tree import Floats

FORMAT = "ctree"

_HEADER = ("format", "version", "estimator", "parameters")
_TABLE_FIELDS = TABLES | {"pruning_table": PRUNING_FIELDS}
_NOT_FINITE = {"inf": math.inf, "-inf": -math.inf, None: math.nan}
_SPELLINGS = {repr(number): json.dumps(text) for text, number in _NOT_FINITE.items()}


def text_of(estimator: str, state: State) -> Iterator[str]:
    """Yield the pieces of the file. Raise TypeError at a value that JSON cannot hold."""
    yield f'{{\n  "format": "{FORMAT}"'
    entries = {"version": state["version"], "estimator": estimator}
    for key, value in (entries | {"parameters": state["parameters"]} | state["fitted"]).items():
        yield f',\n  "{key}": {_entry_text(key, value)}'
    yield "\n}\n"


def state_from(content: bytes) -> tuple[str, State]:
    """Return the estimator's name and its state, whose soundness `restore` has yet to check."""
    document = json.loads(
        content.decode("utf-8-sig"), object_pairs_hook=_object, parse_constant=_refuse_constant
    )
    ours = isinstance(document, dict) and document.get("format") == FORMAT
    demand(ours, "it is JSON, but not a model that ctree.save wrote")
    # A later version may have changed anything else.
    check_version(document.get("version"))
    fitted = {key: _entry_from(key, document[key]) for key in document if key not in _HEADER}
    return typed(document.get("estimator"), str, "'estimator'"), {
        "version": document["version"],
        "parameters": _record_from(document.get("parameters"), "'parameters'"),
        "fitted": fitted,
    }


def _entry_text(key: str, value: Any) -> str:
    if key in _TABLE_FIELDS and value is not None:
        return _block("[", _row_texts(value, _TABLE_FIELDS[key]), "]")
    if key == "columns":
        records = ({name: to_json(each) for name, each in column.items()} for column in value)
        return _block("[", map(_line, records), "]")
    if key == "parameters":
        lines = (f"{_line(name)}: {_line(to_json(each))}" for name, each in value.items())
        return _block("{", lines, "}")
    return _line(to_json(value))


def _entry_from(key: str, value: object) -> Any:
    if key in _TABLE_FIELDS and value is not None:
        return _columns_from(typed(value, list, repr(key)), key)
    if key == "columns":
        return [_record_from(column, "a column") for column in typed(value, list, "'columns'")]
    return from_json(value)


def _record_from(value: object, where: str) -> dict[str, Any]:
    return {name: from_json(each) for name, each in typed(value, dict, where).items()}


def _line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _block(opening: str, lines: Iterable[str], closing: str) -> str:
    body = ",\n    ".join(lines)
    return f"{opening}\n    {body}\n  {closing}" if body else opening + closing


def _row_texts(table: State, fields: Iterable[str]) -> Iterator[str]:
    """Fill in one template for all rows, which is several times quicker than a dict for each."""
    template = "{" + ", ".join(f'"{field}": %s' for field in fields) + "}"
    return map(template.__mod__, zip(*(_cells(table[field]) for field in fields), strict=True))


def _cells(column: Any) -> Iterable[object]:
    """Return values whose `str` is their JSON, as it is for whole numbers and lists of them."""
    if not isinstance(column, np.ndarray):
        return map(list, column)
    if column.ndim == 2:
        texts = iter(_float_texts(column.ravel()))
        return map("[%s]".__mod__, map(", ".join, zip(*[texts] * column.shape[1], strict=True)))
    if column.dtype.kind == "b":
        return map(("false", "true").__getitem__, column.tolist())
    return _float_texts(column) if column.dtype.kind == "f" else column.tolist()


def _float_texts(floats: Floats) -> list[str]:
    """Spell each distinct float once. Compared by their bits, 0.0 and -0.0 stay apart."""
    bits, places = np.unique(floats.view(np.int64), return_inverse=True)
    texts = [_SPELLINGS.get(text, text) for text in map(repr, bits.view(np.float64).tolist())]
    spelled: list[str] = np.array(texts, object)[places].tolist()
    return spelled


def _columns_from(rows: list[Any], name: str) -> State:
    fields = _TABLE_FIELDS[name]
    demand_types(rows, [dict], f"each of the {name}", "an object")
    if set(map(tuple, rows)) != {tuple(fields)}:  # else all are as `save` wrote them
        for index, row in enumerate(rows):
            record(row, f"entry {index} of the {name}", fields)
    columns = {field: list(map(itemgetter(field), rows)) for field in fields}
    return columns | {field: _floats(columns[field]) for field in fields if fields[field] is float}


def _floats(cells: list[Any]) -> list[Any]:
    """Read the spellings of floats that are not finite, and leave any fault for `restore`."""
    spelled = {str, type(None)}
    if spelled.isdisjoint(map(type, cells)):
        return cells
    return [_NOT_FINITE.get(cell, cell) if type(cell) in spelled else cell for cell in cells]


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"an object has {key!r} twice")
    return entries


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")
