from ctree._engine.inputs import EncodedTable
from ctree.tree import Floats

def with_few_repeats(table: EncodedTable, feature: int) -> Floats: ...
