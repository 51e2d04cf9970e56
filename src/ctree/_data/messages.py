"""Wording and issuing the warnings and errors about input."""

import os
import reprlib
import warnings
from collections.abc import Sequence

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_SHORT = reprlib.Repr(maxstring=80, maxother=80)


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Issue a warning that points at the line which called into this package."""
    warnings.warn(message, category, skip_file_prefixes=(_PACKAGE,))


def show(value: object) -> str:
    """Quote a value, shortened if it is long."""
    return _SHORT.repr(value)


def listing(values: Sequence[object], most: int = 10) -> str:
    """Quote the first few values, and count the rest."""
    shown = ", ".join(map(show, values[:most]))
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def column_subject(name: str) -> str:
    """Name a column at the start of a sentence."""
    return f"Column {name!r}"
