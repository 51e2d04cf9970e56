"""Take typed values out of a state that nobody has vouched for."""

import reprlib
from collections.abc import Collection, Iterable
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TYPE_NAMES = {
    dict: "an object",
    list: "a list",
    str: "text",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
}
_SCALARS = (str, bytes, int, float, np.floating)
_DTYPES = {bool: np.bool_, int: np.intp, float: np.float64}


def demand(condition: object, fault: str) -> None:
    """Refuse the state unless the condition holds."""
    if not condition:
        raise ValueError(fault)


def demand_each(holds: NDArray[np.bool_], nodes: NDArray[Any], fault: str) -> None:
    """Refuse the state unless every entry holds, naming the node of the first that fails."""
    if not holds.all():
        raise ValueError(f"node {nodes[holds.argmin()]} {fault}")


def demand_types(values: Collection[Any], types: Iterable[type], where: str, wanted: str) -> None:
    """Refuse values of other types. Subclasses do not count, so a bool is no number."""
    strangers = set(map(type, values)).difference(types)
    if strangers:
        first = next(value for value in values if type(value) in strangers)
        raise ValueError(f"{where} must be {wanted}, not {reprlib.repr(first)}")


def check_distinct(values: Collection[Any], where: str, noun: str) -> None:
    """Refuse levels or labels that are missing, repeated or not single values."""
    plain = all(isinstance(each, _SCALARS) and each == each for each in values)
    demand(plain, f"each {noun} of {where} must be text, a boolean or a number")
    demand(len(set(values)) == len(values), f"{where} repeats a {noun}")


def typed[Value](value: object, kind: type[Value], where: str) -> Value:
    """Return the value if it is of this kind."""
    if not isinstance(value, kind):
        wanted = _TYPE_NAMES.get(kind, "an array")
        raise ValueError(f"{where} must be {wanted}, not {reprlib.repr(value)}")
    return value


def record(
    value: object, where: str, required: Collection[str], optional: Collection[str] = ()
) -> dict[str, Any]:
    """Return the value if it is a dict with these keys and no others."""
    entries = typed(value, dict, where)
    for key in required:
        demand(key in entries, f"{where} lacks {key!r}")
    for key in entries:
        demand(key in required or key in optional, f"{where} has the unknown entry {key!r}")
    return entries


def vector(values: Any, kind: type, where: str) -> NDArray[Any]:
    """Return a new vector of bools, ints or floats from a list or an array."""
    if isinstance(values, np.ndarray):
        demand(values.ndim == 1, f"{where} must be one value per entry")
        return np.array(values).astype(_DTYPES[kind], casting="same_kind", copy=False)
    types = (int, float) if kind is float else (kind,)
    demand_types(typed(values, list, where), types, where, _TYPE_NAMES[kind])
    try:
        return np.array(values, dtype=_DTYPES[kind])
    except OverflowError:
        raise ValueError(f"{where} holds a number that is too large") from None


def ragged(lists: Any, kind: type, where: str) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Return the values of several sequences end to end, and the length of each."""
    if isinstance(lists, np.ndarray):
        return vector(lists.ravel(), kind, where), np.full(len(lists), lists.shape[1])
    demand_types(typed(lists, list, where), (list, tuple), where, "a list")
    lengths = np.fromiter(map(len, lists), np.intp, len(lists))
    return vector(list(chain.from_iterable(lists)), kind, where), lengths
