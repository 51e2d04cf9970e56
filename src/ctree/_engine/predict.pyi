from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctree._engine.inputs import EncodedTable
from ctree.tree import Floats, Integers, Tree

class Router:
    """Sends rows through one tree. Build it once; any number of threads may share it."""

    def __init__(self, tree: Tree) -> None: ...
    def apply(self, table: EncodedTable, threads: int = 1) -> tuple[Integers, Integers]:
        """Return the deepest node that each whole row reaches, and the rows that divide there."""

    def answer(
        self, table: EncodedTable, answers: NDArray[Any], threads: int = 1
    ) -> tuple[NDArray[Any], Integers]:
        """Do as ``apply`` does, but give ``answers[node]`` in place of each node."""

    def blend(self, table: EncodedTable, rows: Integers, outputs: Floats) -> Floats:
        """Return, for each of ``rows``, the mix of ``outputs[node]`` over where its parts end."""

    def spread(self, table: EncodedTable) -> tuple[Integers, Integers, NDArray[np.float64]]:
        """Return (row, node, share) for every node at which a part of a row ends, by row."""

    def step(self, table: EncodedTable, row: int, node: int) -> tuple[int, int]:
        """Return a row's branch at an inner node (or STOP or BLEND), and the test that decided.

        The test is 0 for the split, 1 and up for surrogates, and -1 when none could answer.
        """
