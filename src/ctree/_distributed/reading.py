"""Read a Dask table twice: to learn its schema, and to leave it encoded on the workers."""

from typing import Any, NamedTuple

import numpy as np
from dask.base import persist
from dask.delayed import Delayed

from ctree._data import Feature, Kind, Schema, check_class_count, learn_schema, read_table
from ctree._data.columns import Column
from ctree._data.encoding import encode_column
from ctree._data.kinds import Rules, decide, is_identifier_name
from ctree._data.learning import chosen_columns
from ctree._data.notices import announce
from ctree._data.summary import Summary
from ctree._distributed.blocks import Blocks, merge_profiles, profile_of
from ctree._distributed.cluster import capacity, for_each, log, narrow, reduce, regroup, results
from ctree._distributed.outcomes import ClassTotals, Weighing, join_totals
from ctree._distributed.partitions import Partition, as_table, partitions_of
from ctree._distributed.summaries import merge_summaries, summarise_part
from ctree._engine.inputs import EncodedTable, Training
from ctree._estimator import TreeEstimator
from ctree._outcomes import Outcomes
from ctree.tree import Integers


class Survey(NamedTuple):
    """What the first reading finds."""

    partitions: list[Delayed]
    schema: Schema
    weighing: Weighing
    row_count: int  # of the rows with any weight
    identifiers: frozenset[str]

    @property
    def features(self) -> Integers:
        """The feature number of each column of a block."""
        return np.flatnonzero([each.kind is not Kind.IGNORED for each in self.schema.features])


class _Terms(NamedTuple):
    """How to read the columns, each by its name."""

    rules: dict[str, Rules]
    bundles: list[list[str]]  # those whose summaries are merged by the same tasks
    keeps_identifiers: bool


def survey(
    model: TreeEstimator, X: Any, y: Any, sample_weight: Any, keep_identifiers: bool = False
) -> Survey:
    """Decide the columns' kinds and the classes, as the model would for the whole table."""
    X = as_table(X)
    header = read_table(X._meta)
    chosen = chosen_columns(model.categorical_features, header.names)
    rules = [Rules(is_chosen, model._discrete_numbers) for is_chosen in chosen]
    terms = _Terms(
        dict(zip(header.names, rules, strict=True)), _bundles(header.names, X), keep_identifiers
    )
    weighing = Weighing(model._estimator_type == "regressor", getattr(model, "class_weight", None))
    partitions = partitions_of(sample_weight, X=X, y=y)
    *summaries, totals = regroup(
        for_each(summarise, partitions, terms, weighing), len(terms.bundles) + 1
    )
    totals, *verdicts = results(
        reduce(join_totals, totals),
        *for_each(decide_kinds, [narrow(merge_summaries, parts) for parts in summaries], terms),
    )
    if totals is None or not header.column_count:
        learn_schema(header._replace(row_count=int(totals is not None)))  # words the refusal
    weighing = weighing.settled(model, totals)
    by_name = {feature.name: feature for features, _ in verdicts for feature in features}
    schema = Schema(tuple(by_name[name] for name in header.names), header.named)
    announce(schema.features, chosen)
    check_class_count(schema, 0 if weighing.classes is None else len(weighing.classes))
    identifiers = frozenset(name for _, names in verdicts for name in names)
    return Survey(partitions, schema, weighing, int(totals.kept_rows.sum()), identifiers)


def load(model: TreeEstimator, found: Survey) -> Blocks:
    """Encode every partition, and leave it with the workers, which spill what they cannot hold."""
    workers, names = capacity(), found.schema.names
    schema = Schema(tuple(found.schema.features[index] for index in found.features), named=True)
    zeros = EncodedTable(np.zeros((1, len(schema.features))), 1)
    blank_row = model._as_training(
        schema, zeros, Outcomes(np.zeros(1), found.weighing.classes, None)
    )
    parts = for_each(encode, found.partitions, names, schema, found.weighing, blank_row)
    profile = reduce(merge_profiles, for_each(profile_of, parts))
    profile, *parts = persist(profile, *parts, optimize_graph=False)
    blocks = Blocks(parts, schema, blank_row, results(profile)[0], workers)
    log.info("read partitions=%d rows=%d", len(parts), found.row_count)
    return blocks


def _bundles(names: tuple[str, ...], X: Any) -> list[list[str]]:
    """Put each column alone whose distinct values may be as many as its rows."""
    is_long = [
        dtype.kind not in "biufMm" or is_identifier_name(name)
        for name, dtype in zip(names, X.dtypes, strict=True)
    ]
    alone = [[name] for name, long in zip(names, is_long, strict=True) if long]
    return [*alone, [name for name, long in zip(names, is_long, strict=True) if not long]]


# The rest runs on the workers.


def summarise(partition: Partition, terms: _Terms, weighing: Weighing) -> list[Any]:
    """Return a partition's summaries for each bundle of columns, and then its class totals."""
    with partition.reading() as (X, y, sample_weight):
        columns, _, totals = _read(X, y, sample_weight, weighing, tuple(terms.rules))
    holds_objects = dict(zip(terms.rules, X.dtypes == np.dtype(object), strict=True))
    summaries = {
        name: summarise_part(name, column, terms.rules[name], holds_objects[name])
        for name, column in columns.items()
    }
    bundles = [{name: summaries[name] for name in names if summaries} for names in terms.bundles]
    return [*bundles, totals]


def decide_kinds(parts: list[dict[str, Summary]], terms: _Terms) -> tuple[list[Feature], list[str]]:
    """Return the features of a bundle of columns, and the names of its identifiers."""
    features, identifiers = [], []
    for name, summary in merge_summaries(parts).items():
        feature = decide(name, summary, terms.rules[name])
        if feature.kind is Kind.IGNORED:
            identifiers.append(name)
            if terms.keeps_identifiers:
                feature = decide(name, summary, terms.rules[name]._replace(keep_identifiers=True))
        features.append(feature)
    return features, identifiers


def encode(
    partition: Partition,
    names: tuple[str, ...],
    schema: Schema,
    weighing: Weighing,
    blank_row: Training,
) -> Training | None:
    """Return a partition's columns that are in the schema as a block, unless no row has weight."""
    with partition.reading() as (X, y, sample_weight):
        columns, outcomes, _ = _read(X, y, sample_weight, weighing, names)
        if outcomes is None:
            return None
        numbers = [encode_column(each, columns[each.name]) for each in schema.features]
    outcome, _, weights = weighing.apply(outcomes)
    is_narrow = all(np.can_cast(each.dtype, np.float32) for each in numbers)
    matrix = np.array(numbers, np.float32 if is_narrow else np.float64).reshape(-1, len(outcome)).T
    return blank_row._replace(
        table=EncodedTable(matrix, len(outcome)), outcome=outcome, weights=weights
    )


def _read(
    X: Any, y: Any, sample_weight: Any, weighing: Weighing, names: tuple[str, ...]
) -> tuple[dict[str, Column], Outcomes | None, ClassTotals | None]:
    """Return the columns and outcomes of the rows with any weight, and the class totals of all."""
    if not (len(X) or len(y)):
        return {}, None, None
    table = read_table(X)
    if table.names != names:
        raise ValueError("The columns are not those that X declares. Correct its meta.")
    outcomes, totals = weighing.read(y, sample_weight, table.row_count)
    if not totals.kept_rows.any():
        return {}, None, totals
    columns = {name: table.column(index, name) for index, name in enumerate(names)}
    if (kept := outcomes.kept_rows()) is not None:
        columns = {name: column.take(kept) for name, column in columns.items()}
    return columns, outcomes.take(kept), totals
