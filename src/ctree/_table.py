"""The one table type: named tuples that print aligned and render in a notebook."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, overload

from numpy.typing import NDArray

# Control and line-separating characters, which would break a line or drive a terminal.
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in (*range(32), *range(127, 160), 0x2028, 0x2029)}
_FIGURE = r"[-+<>\d.e%]*"
# Marks that would blur where a level ends in "x in {a, b} or missing and ...".
_SEPARATOR = re.compile("[,{}]| and | or ")


class Table[Row: tuple[Any, ...]](Sequence[Row]):
    """A read-only sequence of named tuples.

    It prints aligned, renders in a notebook, and goes into ``pandas.DataFrame(table)``.
    Printing rounds; the rows hold full precision, and None where there is no value.

    Parameters
    ----------
    rows : iterable of named tuples
    columns : sequence of str
        The rows' field names.

    Examples
    --------
    >>> import ctree
    >>> table = ctree.binary_splits(["a", "a", "b", "c"], [0, 0, 1, 1])
    >>> table.columns
    ('left', 'right', 'gini_index')
    >>> table[0].gini_index
    0.0
    """

    def __init__(self, rows: Iterable[Row], columns: Sequence[str]) -> None:
        self._rows = tuple(rows)
        self.columns = tuple(columns)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> Table[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | Table[Row]:
        if isinstance(index, slice):
            return Table(self._rows[index], self.columns)
        return self._rows[index]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Table):
            return NotImplemented
        return self.columns == other.columns and self._rows == other._rows

    def __repr__(self) -> str:
        return self._render("simple")

    def _repr_html_(self) -> str:
        return self._render("html")

    def _column(self, name: str) -> Any:
        return [getattr(row, name) for row in self._rows]

    def _render(self, style: str) -> str:
        from tabulate import tabulate

        columns = list(map(_cells, zip(*self._rows, strict=True)))
        text = tabulate(
            zip(*columns, strict=True),
            self.columns,
            tablefmt=style,
            colalign=list(map(_alignment, columns)),
            disable_numparse=True,
        )
        return str(text)


class ArrayTable[Row: tuple[Any, ...]](Table[Row]):
    """A table given as an array for each field. It may be long, so its rows wait for a reader."""

    def __init__(self, row_type: Any, arrays: Sequence[NDArray[Any]]) -> None:
        self._row_type, self._arrays = row_type, arrays
        self.columns = row_type._fields

    def __len__(self) -> int:
        return len(self._arrays[0])

    @cached_property
    def _rows(self) -> tuple[Row, ...]:  # type: ignore[override]
        columns = (array.tolist() for array in self._arrays)
        return tuple(map(self._row_type, *columns, strict=True))

    def _column(self, name: str) -> Any:
        return self._arrays[self.columns.index(name)]


def one_line(text: str) -> str:
    """Spell out line breaks and control characters, for output that is laid out by lines."""
    return text if text.isprintable() else text.translate(_ESCAPES)


def level_text(level: object) -> str:
    """Return a level or a class, in quotes if it is blank or could run into its neighbours."""
    text = str(level)
    plain = text and text == text.strip() and not _SEPARATOR.search(text)
    return text if plain else f'"{text}"'


def _alignment(cells: list[str]) -> str:
    return "right" if all(re.fullmatch(_FIGURE, cell) for cell in cells) else "left"


def _cells(column: Sequence[object]) -> list[str]:
    """Word one column. Its floats get the same decimals: the few that are exact, or else four."""
    floats = [value for value in column if isinstance(value, float)]
    exact = (count for count in range(7) if all(round(each, count) == each for each in floats))
    decimals = next(exact, 4)
    return [one_line(_cell(value, decimals)) for value in column]


def _cell(value: object, decimals: int) -> str:
    if value is None:
        return ""
    if isinstance(value, tuple):
        return ", ".join(map(level_text, value))
    if isinstance(value, float):
        fits = value == 0 or 1e-4 <= abs(value) < 1e15
        return f"{value:.{decimals}f}" if fits else f"{value:.4g}"
    return str(value)
