"""Check the estimators' parameters, and resolve those that depend on the size of the table."""

import math
import sys
from typing import Any

import numpy as np

from ctree._engine.inputs import MAX_ROWS

# Concrete types, because a test against numbers.Real takes five times as long.
_WHOLE = (int, np.integer)
_FRACTIONAL = (float, np.floating)


def refusal(name: str, value: object, expected: str) -> ValueError:
    """Return the error for a parameter with a bad value."""
    return ValueError(f"{name} must be {expected}, not {value!r}.")


def is_whole(value: object) -> bool:
    """Whether a value is an integer. True and False are taken for slips."""
    return isinstance(value, _WHOLE) and not isinstance(value, bool)


def is_number(value: object) -> bool:
    """Whether a value is an integer or a float."""
    return isinstance(value, _FRACTIONAL) or is_whole(value)


def choice[Choice: str](name: str, value: object, options: tuple[Choice, ...]) -> Choice:
    """Return the option that a value names."""
    if isinstance(value, str) and value in options:
        return options[options.index(value)]
    raise refusal(name, value, " or ".join(map(repr, options)))


def flag(name: str, value: object) -> bool:
    """Return a parameter that is on or off."""
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    raise refusal(name, value, "True or False")


def number(name: str, value: Any, lowest: float, highest: float = math.inf) -> float:
    """Return a parameter that lies in a closed range."""
    if is_number(value) and lowest <= value <= highest:
        return float(value) if value <= sys.float_info.max else math.inf  # an int may be larger
    bounds = f"of at least {lowest}" if highest == math.inf else f"from {lowest} to {highest}"
    raise refusal(name, value, f"a number {bounds}")


def limit(name: str, value: Any, lowest: int) -> int | None:
    """Return a limit on the size of the tree, which None lifts."""
    if value is None:
        return None
    if is_whole(value) and value >= lowest:
        return min(int(value), MAX_ROWS)
    raise refusal(name, value, f"None or an integer of at least {lowest}")


def row_minimum(name: str, value: Any, lowest: int, row_count: int) -> int:
    """Return a number of rows that is given as a count or as a fraction of all rows."""
    if is_whole(value) and value >= lowest:
        return min(int(value), MAX_ROWS)
    # 1.0 is a slip for 1 wherever a single row is allowed.
    if isinstance(value, _FRACTIONAL) and 0 < value <= 1 and value < lowest:
        return max(lowest, math.ceil(value * row_count))
    fractions = "(0, 1]" if lowest > 1 else "(0, 1)"
    raise refusal(name, value, f"an integer of at least {lowest} or a fraction in {fractions}")


def features_per_split(value: Any, feature_count: int) -> int | None:
    """Return how many columns ``max_features`` draws at a node, or None for all of them."""
    if value is None:
        return None
    if isinstance(value, str) and value in ("sqrt", "log2"):
        count = math.sqrt(feature_count) if value == "sqrt" else math.log2(feature_count)
    elif is_whole(value) and value >= 1:
        count = int(value)
    elif isinstance(value, _FRACTIONAL) and 0 < value <= 1:
        count = float(value) * feature_count
    else:
        expected = "None, 'sqrt', 'log2', an integer of at least 1 or a fraction in (0, 1]"
        raise refusal("max_features", value, expected)
    return max(1, int(count)) if count < feature_count else None


def seed_from(random_state: Any) -> int | None:
    """Return the seed that ``random_state`` is, or that it yields if it is a generator."""
    if random_state is None:
        return None
    if is_whole(random_state) and 0 <= random_state < 2**32:
        return int(random_state)
    if isinstance(random_state, (np.random.RandomState, np.random.Generator)):
        return int.from_bytes(random_state.bytes(4))
    expected = "None, an integer from 0 to 2**32 - 1, or a NumPy RandomState or Generator"
    raise refusal("random_state", random_state, expected)
