from typing import Any

import numpy as np
from numpy.typing import NDArray

def code_records(array: NDArray[Any]) -> tuple[NDArray[np.int32], NDArray[np.int32]]: ...
def code_texts(
    content: NDArray[np.int8], offsets: NDArray[np.int64], known: NDArray[np.uint8] | None
) -> tuple[NDArray[np.int32], list[str]]: ...
