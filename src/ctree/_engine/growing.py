"""The engine's entry points for growing trees and scoring columns."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from ctree._engine.backlog import Backlog
from ctree._engine.builder import Builder
from ctree._engine.dataset import Dataset
from ctree._engine.flattening import Grown
from ctree._engine.handover import grow_top, new_helper
from ctree._engine.inputs import ColumnScores, Recipe, Training, Tuning
from ctree._engine.survey import survey
from ctree._engine.team import Team
from ctree.tree import Tree

Progress = Callable[[float], object]

_USUAL = Tuning()
# Threads share a node's columns while it has over this many times one thread's part of the rows.
_UNEVENNESS = 1.6
# With fewer rows, spreading the keys for bins costs more than the bins save.
_MOST_ROWS_SORTED_AT_ONCE = 4000
# A bin has a count for each class, which pays only if it stands for several rows.
_ROWS_PER_COUNT = 5
_WIDEST_WEIGHT_RATIO = 1000  # of the heaviest row to the lightest, for sparse lists


def grow(
    training: Training,
    recipe: Recipe,
    threads: int = 1,
    progress: Progress | None = None,
    tuning: Tuning = _USUAL,
) -> Tree:
    """Grow one tree. ``progress`` is told now and then what share of the weight is in leaves."""
    # Left unnamed, the dataset is freed before the tree's arrays are made.
    grown = _grow(*_prepare(training, recipe, threads, tuning), recipe, progress, tuning)
    return grown.flatten()


def grow_folds(
    training: Training,
    recipe: Recipe,
    folds: Iterable[NDArray[np.bool_] | None],
    threads: int = 1,
    progress: Progress | None = None,
    tuning: Tuning = _USUAL,
) -> Iterator[Tree]:
    """Grow a tree on the rows of each mask, or on all for None, sorting only once.

    A mask's tree is meant for the other training rows: it lacks the surrogates that none needs.
    """
    dataset, team = _prepare(training, recipe, threads, tuning, is_shared=True)
    for rows in folds:
        kept = np.ones(dataset.row_count, bool) if rows is None else rows
        yield _grow(dataset, team, recipe, progress, tuning, kept).flatten()


def score_columns(training: Training, recipe: Recipe, tuning: Tuning = _USUAL) -> ColumnScores:
    """Find each column's own best split of all the rows."""
    dataset, team = _prepare(training, recipe, 1, tuning._replace(panel=False))
    builder = Builder(dataset, recipe._replace(max_features=None), team, dataset.row_count, 1)
    return survey(builder, tuning, len(training.level_counts))


def _sorts_root(training: Training, recipe: Recipe, tuning: Tuning) -> bool:
    """Say if many-valued columns are to be sorted before the first split."""
    # C4.5 counts every column's cuts, and surrogates try them all, so bins would spare nothing.
    if recipe.selection == "gain_ratio" or recipe.missing == "surrogate":
        return True
    rows = training.table.row_count
    if tuning.sorted_rows is not None:
        return rows <= tuning.sorted_rows
    rows_per_bin = rows**0.5
    return (
        rows <= _MOST_ROWS_SORTED_AT_ONCE or rows_per_bin < _ROWS_PER_COUNT * training.class_count
    )


def _survives_subtraction(training: Training, recipe: Recipe) -> bool:
    """Say if a side's statistics may be taken as the node's less the other side's.

    That rounds light rows away. A class weight can bear a small error, but a mean divides by it.
    """
    if recipe.missing == "fractional":  # a divided row may come to weigh next to nothing
        return False
    if (weights := training.weights) is None:
        return True
    return bool(training.class_count and weights.max() <= _WIDEST_WEIGHT_RATIO * weights.min())


def _allows_panel(recipe: Recipe, tuning: Tuning) -> bool:
    """A panel names the best of all its columns by gain. It divides no row, and has no lists."""
    if tuning.panel is False or tuning.table_values == 0:
        return False
    return recipe.selection == "gain" and recipe.missing == "learn" and recipe.max_features is None


def _prepare(
    training: Training, recipe: Recipe, threads: int, tuning: Tuning, is_shared: bool = False
) -> tuple[Dataset, Team]:
    """Index the rows. If several trees are to share them, one sort serves all."""
    dataset = Dataset(
        training,
        tuning.table_values,
        sorts_root=is_shared or _sorts_root(training, recipe, tuning),
        sorts_crowds=tuning.sorted_rows is None,
        may_be_sparse=tuning.table_values != 0 and _survives_subtraction(training, recipe),
    )
    is_large = dataset.row_count * dataset.column_count >= tuning.parallel_cells
    team = Team(threads if is_large else 1)
    if _allows_panel(recipe, tuning):
        dataset.seat_columns(recipe, bool(tuning.panel), team)
    count = dataset.column_count
    team.run(lambda member: dataset.index(*team.share(count, member), team.check), count)
    return dataset, team


def _grow(
    dataset: Dataset,
    team: Team,
    recipe: Recipe,
    progress: Progress | None,
    tuning: Tuning,
    rows: NDArray[np.bool_] | None = None,
) -> Grown:
    """Grow the top of a tree together, and then its subtrees apart."""
    lead = Builder(dataset, recipe, team, dataset.row_count, team.size)
    lead.plant(tuning, rows)
    builders = [lead]

    def report() -> None:
        if progress is not None:
            progress(min(sum(each.settled_weight for each in builders) / lead.training_weight, 1))

    team.report = report
    try:
        if team.size == 1:
            lead.grow()
        elif backlog := Backlog(grow_top(lead, _UNEVENNESS / team.size), team):
            builders += [new_helper(lead, backlog.most_rows) for _ in range(team.size)]
            team.run(lambda member: backlog.work_off(builders[1 + member]), team.size)
    finally:
        team.report = None
    return lead.harvest(builders[1:])
