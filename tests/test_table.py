"""The table type."""

import pickle
from typing import NamedTuple

import numpy as np
import pandas as pd
from wcwidth import wcswidth

import ctree
from ctree._table import ArrayTable


class Row(NamedTuple):
    name: str
    score: float | None


def table(*rows):
    return ctree.Table([Row(*row) for row in rows], Row._fields)


def test_is_a_sequence_of_named_tuples():
    scores = table(("a", 1.0), ("b", 2.0))
    assert (len(scores), scores[-1].name, scores[0]) == (2, "b", ("a", 1.0))
    assert scores[1:] == table(("b", 2.0))
    assert scores != scores[::-1]


def test_goes_into_pandas_with_its_column_names():
    frame = pd.DataFrame(table(("a", 1 / 3), ("b", 2.0)))
    assert frame.to_dict("list") == {"name": ["a", "b"], "score": [1 / 3, 2.0]}


def test_prints_aligned_in_chinese():
    lines = str(table(("有自己的房子", 1 / 3), ("age", 12.0), ("色泽", 0.029))).splitlines()
    assert len(set(map(wcswidth, lines))) == 1
    assert [line.split()[-1] for line in lines[2:]] == ["0.3333", "12.0000", "0.0290"]


def test_prints_short_and_tiny_numbers_in_full_and_none_as_blank():
    assert str(table(("a", 0.00125), ("b", None))).split()[-3:] == ["a", "0.00125", "b"]
    assert "1.5e-09" in str(table(("a", 1.5e-9)))


def test_text_that_looks_like_a_number_stays_text():
    assert "007" in str(table(("007", 1.0), ("1e3", 2.0)))


def test_a_row_stays_on_one_line():
    lines = str(table(("one\ntwo\x1b[31m", 1.0))).splitlines()
    assert len(lines) == 3
    assert lines[2].startswith(r"one\ntwo\x1b[31m")


def test_html_is_escaped():
    html = table(('R&D <x> "q"', 1.0))._repr_html_()
    assert "R&amp;D &lt;x&gt; &quot;q&quot;" in html
    assert html.startswith("<table>")


def test_an_empty_table_prints_its_columns():
    assert str(table()).split()[:2] == ["name", "score"]


def test_an_empty_table_gives_pandas_its_column_names_on_request():
    frame = pd.DataFrame(table(), columns=table().columns)
    assert frame.to_dict("list") == {"name": [], "score": []}


def test_a_table_of_arrays_is_the_table_of_their_rows():
    scores = ArrayTable(Row, [np.array(["a", "b"]), np.array([1.0, 2.0])])
    assert len(scores) == 2
    assert scores == pickle.loads(pickle.dumps(scores)) == table(("a", 1.0), ("b", 2.0))
    assert type(scores[1].score) is float
