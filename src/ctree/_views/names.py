"""The names that a view gives to a model's columns and classes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ctree._data.messages import warn

Names = Iterable[Any] | Mapping[Any, Any] | bool | None


def renamed(own: Sequence[Any], names: Names, parameter: str) -> list[str]:
    """Return a name for each column or class, from a list or from a mapping that renames some."""
    if names is None or isinstance(names, bool):  # scikit-learn takes class_names=True
        return [str(each) for each in own]
    if isinstance(names, Mapping):
        if names and not any(each in names for each in own):
            raise ValueError(
                f"{parameter} renames {next(iter(names))!r}, which the model does not have."
                f" Use its own names as keys, such as {own[0]!r}."
            )
        return [str(names.get(each, each)) for each in own]
    if isinstance(names, str | set) or not isinstance(names, Iterable):
        raise TypeError(f"{parameter} must be a list or a mapping, not {names!r}.")
    given = [str(name) for name in names]
    if len(given) != len(own):
        raise ValueError(
            f"{parameter} has {len(given)} names, but the model needs {len(own)}."
            " Give one for each, in order, or a mapping that renames some."
        )
    # y.unique() lists the classes as they appear, which would put each one's name on another.
    if given != (texts := [str(each) for each in own]) and sorted(given) == sorted(texts):
        warn(
            f"{parameter} lists the model's own names in another order, so it is not used."
            " Leave it out, or pass a mapping if the names are meant to be exchanged."
        )
        return texts
    return given
