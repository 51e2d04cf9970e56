import numpy as np
from numpy.typing import NDArray

from ctree.tree import Floats, Integers, Tree

class DividedRows:
    def __init__(
        self,
        tree: Tree,
        rows: Integers,
        nodes: Integers,
        shares: Floats,
        outcomes: Floats,
        weights: Floats,
        regression: bool,
    ) -> None: ...

def nodes_to_cut(
    tree: Tree, ending_losses: Floats, leaf_losses: Floats, divided: DividedRows
) -> NDArray[np.bool_]: ...
