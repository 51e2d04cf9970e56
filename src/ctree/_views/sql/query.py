"""The whole query: layers that encode the columns, find the node, score it and pick a class."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from sqlglot import exp

from ctree._data.schema import Feature
from ctree._views.sql import terms
from ctree._views.sql.dialects import Dialect
from ctree._views.sql.inputs import encoded
from ctree._views.sql.routes import Routes
from ctree._views.sql.terms import Term
from ctree.tree import CLASS_TIE, Tree

# Indentation grows with depth, so only a query short enough to be read is laid out for it.
_MOST_NODES_LAID_OUT = 200


def query_text(
    tree: Tree,
    features: Mapping[int, Feature],
    labels: Mapping[str, Any],
    table: Sequence[str],
    keep: Mapping[str, str],
    dialect: Dialect,
) -> str:
    """Return the query. ``labels`` and ``keep`` are keyed by their columns' names in the result.

    Inner layers use only names of our own, so no name of the user's can clash with them.
    """

    def from_table(column: str) -> Term:
        # Unqualified, SQLite would read the name of an absent column as text.
        return exp.Column(this=terms.name(column, dialect), table=exp.to_identifier("source"))

    kept = {f"keep{number}": from_table(column) for number, column in enumerate(keep.values())}
    aliases = {index: _alias(index, feature) for index, feature in features.items()}
    inputs = {aliases[i]: encoded(from_table(f.name), f, dialect) for i, f in features.items()}
    source = _table(table, dialect)
    if kept or inputs:
        source = _layer(source, [], kept | inputs, "encoded", dialect)

    is_short = len(tree) <= _MOST_NODES_LAID_OUT
    routes = Routes(tree, {i: _column(alias) for i, alias in aliases.items()}, dialect, is_short)
    source = _layer(source, [*kept, *inputs], {"node": routes.node()}, "routed", dialect)
    outputs = tree.probabilities if labels else tree.value
    scores = {f"score{n}": routes.score(_column("node"), each) for n, each in enumerate(outputs.T)}
    source = _layer(source, [*kept, "node"], scores, "scored", dialect)

    results = dict(zip(keep, map(_column, kept), strict=True))
    results |= {"prediction": _column("score0"), "node": _column("node")}
    if labels:
        shares = list(map(_column, scores))
        best = terms.gathered(shares, lambda group: exp.func("GREATEST", *group, copy=False))
        source = _layer(source, [*kept, "node", *scores], {"best": best}, "ranked", dialect)
        results["prediction"] = _most_probable(shares, list(labels.values()), dialect)
        results |= zip(labels, shares, strict=True)
    select = _select(source, [], results, dialect)
    # Some releases of sqlglot would indent a line break inside a name.
    names = [*table, *keep.values(), *results, *(each.name for each in features.values())]
    pretty = is_short and "\n" not in "".join(names)
    return str(select.sql(dialect.name, copy=False, pretty=pretty))


def _most_probable(shares: Sequence[Term], labels: Sequence[Any], dialect: Dialect) -> Term:
    """Return the first class that ties with the best, as `most_probable` does."""
    tie = exp.Sub(this=_column("best"), expression=terms.double(CLASS_TIE, dialect))
    *firsts, last = (_label(label, dialect) for label in labels)
    ties = (exp.GTE(this=share, expression=tie) for share in shares)
    return terms.case(zip(ties, firsts, strict=False), last)


def _label(label: object, dialect: Dialect) -> Term:
    if isinstance(label, bool):
        return exp.Boolean(this=label)
    if isinstance(label, int):
        return terms.whole(label)
    if isinstance(label, float):
        return terms.double(label, dialect)
    return terms.text(str(label), dialect)


def _alias(index: int, feature: Feature) -> str:
    return re.sub(r"\W", "_", f"x{index}_{feature.name[:12]}")


def _column(name: str) -> Term:
    return exp.Column(this=exp.Identifier(this=name, quoted=True))


def _table(parts: Sequence[str], dialect: Dialect) -> Term:
    names = [terms.name(part, dialect) for part in reversed(parts)]
    qualified = dict(zip(("this", "db", "catalog"), names, strict=False))
    return exp.Table(**qualified, alias=exp.TableAlias(this=exp.to_identifier("source")))


def _select(source: Term, passed: list[str], added: Mapping[str, Term], dialect: Dialect) -> Term:
    named = [exp.Alias(this=term, alias=terms.name(name, dialect)) for name, term in added.items()]
    return exp.Select(expressions=[*map(_column, passed), *named]).from_(source, copy=False)


def _layer(
    source: Term, passed: list[str], added: Mapping[str, Term], alias: str, dialect: Dialect
) -> Term:
    select = _select(source, passed, added, dialect)
    fence = terms.parsed(f"SELECT 1 {dialect.fence}", dialect.name).copy()
    for clause in ("limit", "offset"):
        select.set(clause, fence.args.get(clause))
    return select.subquery(alias, copy=False)
