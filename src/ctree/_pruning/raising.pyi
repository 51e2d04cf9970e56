from ctree._engine.inputs import Training
from ctree.tree import Floats, Tree

def simplify(
    tree: Tree,
    training: Training,
    confidence: float | None,
    subtree_raising: bool,
    leaf_errors: Floats | None = None,
) -> Tree: ...
