"""The smallest parts of a query: exact numbers, inert text, quoted names and CASE."""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import batched
from typing import Any

import sqlglot
from sqlglot import exp

from ctree._views.sql.dialects import Dialect

Term = Any  # a sqlglot expression; their common base class differs between its releases
When = tuple[Term, Term]

_LARGEST_POWER = 62  # of two, in a 64-bit integer
_FAN = 8


def whole(number: int) -> Term:
    """Return a whole number."""
    return exp.Literal(this=str(number), is_string=False)


def double(number: float, dialect: Dialect) -> Term:
    """Return a finite number in a form that the database reads as this very double."""
    if dialect.name == "sqlite":
        return _as_ratio(number)
    digits = repr(number)
    if dialect.name == "postgres":
        return to_double(exp.Literal(this=digits, is_string=False))
    # Without an exponent it would be a decimal.
    return exp.Literal(this=digits if "e" in digits else f"{digits}e0", is_string=False)


def to_double(term: Term) -> Term:
    """Return the term cast to a double."""
    return exp.Cast(this=term, to=exp.DataType(this=exp.DataType.Type.DOUBLE))


def at_most(value: Term, limit: float, to_term: Callable[[float], Term]) -> Term:
    """Return ``value <= limit``, NULL for NULL, without the infinity that MySQL lacks."""
    if limit == math.inf:
        return exp.EQ(this=value, expression=value)
    if limit == -math.inf:
        return exp.LT(this=value, expression=to_term(-sys.float_info.max))
    return exp.LTE(this=value, expression=to_term(limit))


def opposite(low: Term) -> Term:
    """Return the opposite of what `at_most` gave."""
    comparison = {exp.EQ: exp.NEQ, exp.LT: exp.GTE, exp.LTE: exp.GT}[type(low)]
    return comparison(this=low.this, expression=low.expression)


def is_null(value: Term) -> Term:
    """Return ``value IS NULL``."""
    return exp.Is(this=value, expression=exp.Null())


def text(value: str, dialect: Dialect) -> Term:
    """Return a text literal, which stays the same text under any of the database's settings."""
    _require_writable(value, (), dialect)
    if dialect.from_hex and ("\\" in value or "${" in value):
        return snippet(dialect.from_hex, exp.Literal.string(value.encode().hex()), dialect)
    return exp.Literal.string(value)


def name(value: str, dialect: Dialect) -> Term:
    """Return a quoted name."""
    _require_writable(value, dialect.unsafe_in_names, dialect)
    return exp.Identifier(this=value, quoted=True)


def snippet(source: str, value: Term, dialect: Dialect) -> Term:
    """Return one of the dialect's snippets, applied to a value."""
    return exp.replace_placeholders(parsed(source, dialect.name), x=value)


def case(whens: Iterable[When], otherwise: Term = None, subject: Term = None) -> Term:
    """Return a CASE, or just the fallback if there is nothing to ask."""
    ifs = [exp.If(this=condition, true=result) for condition, result in whens]
    return exp.Case(this=subject, ifs=ifs, default=otherwise) if ifs else otherwise


def gathered(parts: Sequence[Any], join: Callable[[Sequence[Any]], Any]) -> Any:
    """Join any number of parts a few at a time, so that no call is wide and no chain is long."""
    while len(parts) > 1:
        groups = batched(parts, _FAN, strict=False)
        parts = [join(group) if len(group) > 1 else group[0] for group in groups]
    return parts[0]


@lru_cache
def parsed(source: str, dialect: str) -> Term:
    """Return some SQL of our own. The result is shared, so copy it before use."""
    return sqlglot.parse_one(source, dialect=dialect)


def _require_writable(value: str, unsafe: Sequence[str], dialect: Dialect) -> None:
    for part in ("\0", *unsafe):
        if part in value:
            raise ValueError(
                f"{value!r} contains {part!r}, which cannot be written safely in {dialect.name}. "
                "Rename it in the training data."
            )


def _as_ratio(number: float) -> Term:
    """Write a number in whole numbers, as SQLite misreads about one decimal in 10,000."""
    written = repr(number)
    if "e" not in written and len(written) <= 16:  # so its digits are below 2**53
        if number.is_integer():
            return exp.Literal(this=written, is_string=False)
        units, decimals = written.split(".")
        digits = _real(int(units + decimals))
        return exp.Paren(this=_scaled(digits, 10 ** len(decimals), up=False))
    fraction, exponent = math.frexp(number)
    term, power = _real(int(fraction * 2**53)), exponent - 53
    for left in range(abs(power), 0, -_LARGEST_POWER):
        term = _scaled(term, 2 ** min(left, _LARGEST_POWER), up=power > 0)
    return exp.Paren(this=term)


def _real(number: int) -> Term:
    return exp.Mul(this=whole(number), expression=exp.Literal(this="1.0", is_string=False))


def _scaled(term: Term, factor: int, up: bool) -> Term:
    if up:
        return exp.Mul(this=term, expression=whole(factor))
    return exp.Div(this=term, expression=whole(factor), typed=True, safe=True)
