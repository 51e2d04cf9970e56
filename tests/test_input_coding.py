"""Long columns are numbered from their bytes, and get the codes that Python's equality gives."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from ctree import CARTClassifier, information_gain
from ctree._data import read_labels
from ctree._data.hashing import code_records, code_texts
from ctree._data.tables import read_column

# Around a word's length, with the bytes that pad a short key, and differing only at either end.
TEXTS = ["", "\0", "\1", "\1" * 7, "\1" * 8, "a", "a\0", "a\1", "a\2", "红", "红色的", "é" * 4]
TEXTS += [form.format("x" * size) for size in range(40) for form in ("{}b", "{}c", "d{}")]
CONTAINERS = {
    "string": pa.array,
    "large string": lambda texts: pa.array(texts, pa.large_string()),
    "slice": lambda texts: pa.array([None, "before"] * 5 + ["", *texts, "after"])[11:-1],
    "chunks": lambda texts: pa.chunked_array([texts[:77], [], texts[77:]], pa.string()),
    "pandas": lambda texts: pd.Series(texts, dtype="string[pyarrow]"),
    "polars": pl.Series,
    "polars categorical": lambda texts: pl.Series(texts, dtype=pl.Categorical),
}


def draw(choices, count):
    return [choices[index] for index in np.random.default_rng(0).integers(len(choices), size=count)]


@pytest.mark.parametrize(
    "choices",
    [TEXTS, [None, *TEXTS], [""], [None, ""], [f"level {number}" for number in range(9000)]],
    ids=["texts", "gaps", "blanks", "gaps and blanks", "many"],
)
@pytest.mark.parametrize("container", CONTAINERS)
def test_text_is_coded_in_order_of_appearance(container, choices):
    texts = [*draw(choices, 5000), choices[-1][:2]]  # the last ends less than a word from the end
    codes, values = read_column(CONTAINERS[container](texts), "x").coded()
    assert values.tolist() == [text for text in dict.fromkeys(texts) if text is not None]
    assert [None if code < 0 else values[code] for code in codes] == texts


@pytest.mark.parametrize(
    "dtype", ["S1", "S3", "S7", "S8", "S9", "U1", "U2", "U3", "i4", "i8", "f8"]
)
@pytest.mark.parametrize("count", [0, 1, 300, 150_000])
def test_records_of_any_width(dtype, count):
    numbers = np.random.default_rng(0).integers(-1, count, count)  # -1 looks like a free slot
    array = numbers.astype(dtype).repeat(2)[::2]
    codes, first_rows = code_records(array)
    assert first_rows.tolist() == sorted(np.unique(array, return_index=True)[1].tolist())
    np.testing.assert_array_equal(array[first_rows][codes], array)


@pytest.mark.parametrize("offsets", [[], [0], [-1, 2], [0, 5], [0, 9, 4], [0, 3, 2], [0, -(2**63)]])
def test_offsets_outside_the_text_are_refused(offsets):
    with pytest.raises(ValueError, match="offsets"):
        code_texts(np.zeros(4, np.int8), np.array(offsets, np.int64), None)


@pytest.mark.parametrize("dtype", ["u1", "i2", ">i4", "i8", "u8", "f2", "f4", "f8"])
@pytest.mark.parametrize("labels", [[0], [1, 0], [2, 1], [255, 0, 7], [256, 1], [-1, 0]])
def test_labels_at_the_ends_of_the_small_numbers(labels, dtype):
    y = np.array(draw(labels, 50)).astype(dtype)
    classes, numbers = read_labels(y, len(y))
    assert (classes.tolist(), classes.dtype) == (np.unique(y).tolist(), y.dtype.type)
    assert classes[numbers].tolist() == y.tolist()


def test_buffers_that_arrive_unaligned_are_read():
    """Dask delivers such buffers. It is the sanitized run that would notice a misaligned load."""

    def shifted(array):
        return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1)

    numbers = np.arange(3000) % 300
    words = np.char.add("w", numbers.astype(str))
    _, offsets, content = pa.array(words.tolist(), pa.large_string()).buffers()
    offsets = pa.py_buffer(shifted(np.frombuffer(offsets, np.int64)))
    for labels, expected in [
        (pa.Array.from_buffers(pa.large_string(), 3000, [None, offsets, content]), words),
        (pd.Categorical.from_codes(shifted(numbers.astype(np.int16)), words[:300]), words),
        (shifted(words), words),
        (shifted(numbers), numbers),
        (shifted(numbers.astype(float)), numbers),
    ]:
        classes, codes = read_labels(labels, 3000)
        assert classes[codes].tolist() == expected.tolist()
        assert information_gain(labels, labels) == pytest.approx(np.log2(300))
        model = CARTClassifier().fit({"column": labels}, numbers % 2)
        assert model.score({"column": labels}, numbers % 2) == 1
