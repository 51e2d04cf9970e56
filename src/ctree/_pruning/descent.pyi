from ctree._engine.inputs import EncodedTable
from ctree.tree import Integers, Tree

def descend(tree: Tree, table: EncodedTable) -> Integers: ...
