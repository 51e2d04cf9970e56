from ctree.tree import Floats, Integers

class HeldOut:
    def __init__(
        self,
        parent: Integers,
        answers: Floats,
        ends: Integers,
        outcomes: Floats,
        weights: Floats,
        regression: bool,
    ) -> None: ...
    def split_savings(self) -> tuple[tuple[float, float], Floats]: ...
    def node_losses(self) -> tuple[Floats, Floats]: ...
