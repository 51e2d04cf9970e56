import numpy as np
from numpy.typing import NDArray

from ctree._engine.dataset import Dataset
from ctree._engine.flattening import Grown
from ctree._engine.inputs import Recipe, Tuning
from ctree._engine.team import Team

class Builder:
    settled_weight: float
    training_weight: float
    def __init__(
        self, dataset: Dataset, recipe: Recipe, team: Team, most_rows: int, threads: int
    ) -> None: ...
    def plant(self, tuning: Tuning, rows: NDArray[np.bool_] | None = None) -> None: ...
    def grow(self) -> None: ...
    def harvest(self, helpers: list[Builder]) -> Grown: ...
