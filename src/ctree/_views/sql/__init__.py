"""A fitted model as one SQL query that agrees with it on every row."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ctree._estimator import TreeEstimator
from ctree._views.conditions import Wording
from ctree._views.names import Names
from ctree._views.sql.dialects import Dialect, dialect_named
from ctree.tree import Tree

_POSTGRES_NAME_BYTES = 63


def export_sql(
    model: TreeEstimator,
    table: str | Sequence[str],
    dialect: str,
    keep: str | Iterable[str] | Mapping[str, str] = (),
    *,
    feature_names: Names = None,
) -> str:
    """Return a ``SELECT`` that applies the model to every row of a table.

    Its columns are those in ``keep``, then ``prediction``, ``node`` and, for a classifier,
    ``p_<class>`` for each class. They hold what ``predict``, ``apply`` and ``predict_proba``
    give, on rows with gaps and unseen levels too. Levels match only exactly as they were trained.

    Parameters
    ----------
    model : estimator
        A fitted model.
    table : str or sequence of str
        The table or view, such as ``"customers"`` or ``"crm.customers"``. If a name has a dot
        in it, give the parts as a tuple.
    dialect : {"sqlite", "duckdb", "postgres", "mysql", "spark", "bigquery"}
        The database.
    keep : str, iterable of str or mapping, optional
        Columns of the table to return as well, such as its key. A mapping gives them new names.
    feature_names : list or mapping, optional
        What the table calls the model's columns, if not what they were called in training.

    Returns
    -------
    str
        The query, without a closing semicolon.

    Raises
    ------
    ValueError
        If the tree is too deep or too large for the dialect, or two names clash.

    Examples
    --------
    >>> import ctree, sqlite3
    >>> model = ctree.CARTClassifier().fit({"age": [20, 60]}, ["no", "yes"])
    >>> query = ctree.export_sql(model, table="people", dialect="sqlite", keep=["name"])
    >>> database = sqlite3.connect(":memory:")
    >>> _ = database.execute("CREATE TABLE people AS SELECT 'Ada' AS name, 55 AS age")
    >>> database.execute(query).fetchall()
    [('Ada', 'yes', 2, 0.0, 1.0)]
    >>> database.close()
    """
    names = Wording(model, feature_names).feature_names
    tree, database = model.tree_, dialect_named(dialect)
    features = {i: replace(model.schema_.features[i], name=names[i]) for i in tree.used_features}
    labels = {f"p_{label}": label for label in _labels(model)}
    kept = _kept(keep)
    _refuse_clashes(names, tree.used_features, database, "Rename one with feature_names.")
    results = [*(name for name, _ in kept), "prediction", "node", *labels]
    way_out = "Give keep as a mapping from each column to a name of its own."
    _refuse_clashes(results, range(len(kept)), database, way_out)
    _check_size(tree, sum(len(each.levels) for each in features.values()), database)
    _check_width(len(kept) + max(len(features), len(labels)) + 2, database)

    try:
        from ctree._views.sql.query import query_text
    except ModuleNotFoundError as error:
        raise ImportError("export_sql needs sqlglot, which the 'sql' extra installs.") from error
    query = query_text(tree, features, labels, _table_parts(table), dict(kept), database)
    if (size := len(query.encode())) > database.max_bytes:
        raise _too_large(f"The query has {size:,} bytes", database.max_bytes, database)
    return query


def _labels(model: TreeEstimator) -> list[Any]:
    labels = model.classes_.tolist() if hasattr(model, "classes_") else []
    return [label.decode() if isinstance(label, bytes) else label for label in labels]


def _table_parts(table: object) -> Sequence[str]:
    parts = table.split(".") if isinstance(table, str) else table
    if not (isinstance(parts, list | tuple) and 1 <= len(parts) <= 3 and all(map(_is_name, parts))):
        raise ValueError(
            f"table must be a name such as 'customers' or 'crm.customers', or a tuple of up to "
            f"three such parts, not {table!r}."
        )
    return parts


def _kept(keep: Any) -> list[tuple[str, str]]:
    """Return each kept column's name in the result, and its name in the table."""
    columns = list(keep) if isinstance(keep, Iterable) and not isinstance(keep, str) else [keep]
    names = list(keep.values()) if isinstance(keep, Mapping) else columns
    for name in (*columns, *names):
        if not _is_name(name):
            raise TypeError(f"keep must hold the names of columns, not {name!r}.")
    return list(zip(names, columns, strict=True))


def _is_name(name: object) -> bool:
    return isinstance(name, str) and name != ""


def _refuse_clashes(
    names: Sequence[str], checked: Iterable[int], dialect: Dialect, way_out: str
) -> None:
    """Refuse a checked name that the database cannot tell from another of the names."""

    def as_stored(name: str) -> object:
        return name.encode()[:_POSTGRES_NAME_BYTES] if dialect.name == "postgres" else name.lower()

    alike: dict[object, list[str]] = {}
    for name in names:
        alike.setdefault(as_stored(name), []).append(name)
    for index in checked:
        first, *others = alike[as_stored(names[index])]
        if others:
            raise ValueError(
                f"The columns {first!r} and {others[0]!r} would have the same name in "
                f"{dialect.name}. {way_out}"
            )


def _check_size(tree: Tree, level_count: int, dialect: Dialect) -> None:
    if tree.missing == "fractional" and tree.max_depth > dialect.max_blended_depth:
        raise ValueError(
            f"The tree has depth {tree.max_depth:,}, and the limit in {dialect.name} is "
            f"{dialect.max_blended_depth} for a tree that divides rows with gaps among its "
            f"branches. Export model.pruned(max_depth={dialect.max_blended_depth})."
        )
    if tree.value.size > dialect.max_figures:
        size = f"The tree has {tree.value.size:,} figures (nodes times classes)"
        raise _too_large(size, dialect.max_figures, dialect)
    if level_count > dialect.max_figures:
        size = f"The columns that the tree tests have {level_count:,} levels"
        raise _too_large(size, dialect.max_figures, dialect)


def _check_width(column_count: int, dialect: Dialect) -> None:
    if column_count > dialect.max_columns:
        raise ValueError(
            f"The query needs {column_count:,} columns, and the limit in {dialect.name} is "
            f"{dialect.max_columns:,}. Keep fewer columns, merge rare classes, or export "
            "model.pruned(max_leaf_nodes=...), which tests fewer columns."
        )


def _too_large(size: str, limit: int, dialect: Dialect) -> ValueError:
    return ValueError(
        f"{size}, and the limit in {dialect.name} is {limit:,}. "
        "Export a smaller tree, such as model.pruned(max_leaf_nodes=500)."
    )
