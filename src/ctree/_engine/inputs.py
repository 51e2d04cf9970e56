"""What the engine is given: encoded rows, and a recipe for the tree."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctree._engine.sparse_rows import SparseRows

MissingRule = Literal["fractional", "learn", "surrogate"]

UNSEEN = -1
MAX_ROWS = 2**31 - 1
MAX_CLASSES = 10_000
MAX_LEVELS = 1_000_000
MAX_LEVELS_TIMES_CLASSES = 100_000_000


class EncodedTable(NamedTuple):
    """A table of numbers, which the engine reads in place and never changes.

    ``columns`` is a matrix of rows by columns, or one vector per column, with None for a column
    that is not needed. Arrays are aligned, native float32, float64, int32, int64, uint8 or bool,
    with any strides. NaN is a missing value. A category is its level's index, or ``UNSEEN``.
    A ``Router`` also takes ``SparseRows``.
    """

    columns: NDArray[Any] | Sequence[NDArray[Any] | None] | SparseRows
    row_count: int

    def column(self, index: int) -> NDArray[Any] | None:
        """Return one column, as a view unless the table is sparse."""
        columns = self.columns
        if isinstance(columns, SparseRows):
            return columns.column(index)
        return columns[:, index] if isinstance(columns, np.ndarray) else columns[index]

    def features(self) -> list[int]:
        """Return the numbers of the columns that are present."""
        if isinstance(self.columns, np.ndarray | SparseRows):
            return list(range(self.columns.shape[1]))
        return [index for index, column in enumerate(self.columns) if column is not None]

    def take(self, rows: NDArray[Any]) -> EncodedTable:
        """Return a copy of the rows with these numbers."""
        columns = self.columns
        if isinstance(columns, np.ndarray | SparseRows):
            return EncodedTable(columns[rows], len(rows))
        return EncodedTable([None if each is None else each[rows] for each in columns], len(rows))


class Part(NamedTuple):
    """Says that some rows are only those at one node of a larger training set."""

    training_weight: float  # of the larger set
    training_class_count: int  # the classes that have rows in it
    fractions: NDArray[np.float64] | None = None  # how much of each row is here, if not all


class Training(NamedTuple):
    """The rows to learn from."""

    table: EncodedTable
    level_counts: Sequence[int]  # per column; 0 for numbers
    ordered: Sequence[bool]  # per column; true where the levels are cut as an order
    outcome: NDArray[Any]  # int32 class numbers, or finite float64 targets
    class_count: int  # 0 for regression
    weights: NDArray[np.float64] | None = None  # finite and positive; None weighs each row 1
    part: Part | None = None

    def at_node(self, shares: NDArray[np.float64]) -> Training:
        """Return the rows at a node, given how much of each is there."""
        rows = np.flatnonzero(shares)
        weight = float(self.table.row_count if self.weights is None else self.weights.sum())
        class_count = int(np.count_nonzero(np.bincount(self.outcome))) if self.class_count else 0
        return self._replace(
            table=self.table.take(rows),
            outcome=self.outcome[rows],
            weights=None if self.weights is None else self.weights[rows],
            part=Part(weight, class_count, shares[rows] if shares[rows].min() < 1 else None),
        )


class Recipe(NamedTuple):
    """The choices that make the one engine grow one algorithm's tree."""

    impurity: Literal["gini", "entropy", "squared_error"]
    multiway: bool  # a branch per level, or two subsets of levels
    missing: MissingRule
    selection: Literal["gain", "gain_ratio"] = "gain"
    max_depth: int | None = None
    max_leaf_nodes: int | None = None  # when set, growth is best first
    min_rows_split: int = 2
    min_rows_leaf: int = 1
    min_weight_fraction_leaf: float = 0.0
    min_impurity_decrease: float = 0.0
    max_features: int | None = None
    seed: int = 0  # for max_features; from 0 to 2**64 - 1
    min_cases: float = 0.0  # for "gain_ratio": the weight that two branches must have
    mdl_correction: bool = False  # for "gain_ratio"


class Tuning(NamedTuple):
    """When each fast path applies. No setting changes the tree, so tests force each in turn."""

    # Count numbers with at most this many values, and key the rest. At 0, no list is sparse either.
    table_values: int | None = None
    block_rows: int | None = None  # rows per block or bin that may be skipped; 0 for no blocks
    parallel_cells: int = 100_000  # work on fewer cells than this stays on one thread
    sorted_rows: int | None = None  # sort the numbers of nodes with at most this many rows
    panel: bool | None = None  # put every column that can go there on the panel, or none


class ColumnScores(NamedTuple):
    """Each column's own best split of some rows."""

    valid: NDArray[np.bool_]  # whether the column has a split; if not, its scores are 0
    gain: NDArray[np.float64]  # the fall in impurity, less any MDL correction
    gain_ratio: NDArray[np.float64]
    threshold: NDArray[np.float64]  # the midpoint; NaN for a split by levels
    missing_weight: NDArray[np.float64]
    branch_count: NDArray[np.intp]
    tied: NDArray[np.bool_]  # scores what the winner does; the winner included
    impurity: float
    winner: int  # -1 for none

    @classmethod
    def blank(cls, count: int, impurity: float, winner: int) -> ColumnScores:
        """Return the scores of columns of which none has a split yet."""
        gain, gain_ratio, missing_weight = np.zeros((3, count))
        valid, tied = np.zeros((2, count), bool)
        threshold, branch_count = np.full(count, np.nan), np.zeros(count, np.intp)
        return cls(
            valid, gain, gain_ratio, threshold, missing_weight, branch_count, tied, impurity, winner
        )
