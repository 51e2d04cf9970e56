from collections.abc import Callable

from ctree._engine.inputs import Recipe, Training
from ctree._engine.team import Team

class Dataset:
    features: list[int]
    row_count: int
    column_count: int
    listed_count: int
    def __init__(
        self,
        training: Training,
        table_values: int | None = None,
        sorts_root: bool = True,
        sorts_crowds: bool = True,
        may_be_sparse: bool = False,
    ) -> None: ...
    def seat_columns(self, recipe: Recipe, is_forced: bool, team: Team) -> None: ...
    def index(self, first: int, last: int, check: Callable[[], None]) -> None: ...
