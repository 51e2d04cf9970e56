"""A tree in Graphviz's DOT language."""

import os
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from ctree import _parameters as check
from ctree._estimator import TreeEstimator
from ctree._table import one_line
from ctree._views.conditions import Wording, amount_text, percent
from ctree._views.drawing import palette
from ctree._views.drawing.coloring import Coloring, coloring_for
from ctree._views.names import Names
from ctree._views.text import nodes_to_depth

_LINE_LENGTH = 60
_PIECE_LENGTH = 2_000  # dot refuses a string of over 16,384 bytes, but joins pieces with +
_ESCAPES = ("\\", "\\\\"), ('"', '\\"'), ("&", "&amp;"), ("\n", "\\n")  # the backslash first


def export_graphviz(
    decision_tree: TreeEstimator,
    out_file: str | os.PathLike[str] | TextIO | None = None,
    *,
    max_depth: int | None = None,
    feature_names: Names = None,
    class_names: Names = None,
    label: str = "all",
    filled: bool = False,
    leaves_parallel: bool = False,
    impurity: bool = True,
    node_ids: bool = False,
    proportion: bool = False,
    rotate: bool = False,
    rounded: bool = False,
    special_characters: bool = False,
    precision: int | None = None,
    fontname: str = "helvetica",
) -> str | None:
    """Return a fitted tree in DOT, with each column on its node and each condition on its edge.

    Parameters
    ----------
    decision_tree : estimator
        A fitted model.
    out_file : path or text file, optional
        Where to write, instead of returning the text. A path is written as UTF-8.
    max_depth : int, optional
        The depth of the deepest splits shown, where the root's is 0.
    feature_names, class_names : list or mapping, optional
        A name for each column or class in the model's order, or a mapping that renames some.
    label : {"all", "root", "none"}, default="all"
        The nodes whose figures are named, as in ``samples = 12``.
    filled : bool, default=False
        Colour each node by what it predicts.
    leaves_parallel : bool, default=False
        Put all leaves in the last row.
    impurity, node_ids : bool
        Show each node's impurity (the default), and its number.
    proportion : bool, default=False
        Show shares in place of counts.
    rotate : bool, default=False
        Draw from left to right.
    rounded : bool, default=False
        Round the corners of the nodes.
    special_characters : bool, default=False
        Write ≤ and ≥ for <= and >=.
    precision : int, optional
        Round figures and thresholds. By default a threshold is as short as it can be while true.
    fontname : str, default="helvetica"

    Returns
    -------
    str or None
        The text, unless ``out_file`` is given.

    Examples
    --------
    >>> import ctree
    >>> model = ctree.CARTClassifier().fit({"age": [20, 45]}, ["no", "yes"])
    >>> [line for line in ctree.export_graphviz(model).splitlines() if "->" in line]
    ['0 -> 1 [label="<= 32.5"] ;', '0 -> 2 [label="> 32.5"] ;']
    """
    max_depth = check.limit("max_depth", max_depth, 0)
    precision = check.limit("precision", precision, 0)
    check.choice("label", label, ("all", "root", "none"))
    if not (isinstance(fontname, str) and re.fullmatch(r"[\w ,.:+-]+", fontname)):
        # dot copies the name into an SVG without escaping it.
        raise check.refusal("fontname", fontname, "a font's name, without quotes or brackets")
    wording = Wording(decision_tree, feature_names, class_names, precision)
    nodes = dict(nodes_to_depth(wording.tree, max_depth))
    ends = [node for node, is_open in nodes.items() if not is_open]
    statements = _Statements(
        wording,
        coloring=coloring_for(wording, list(wording.tree.value[ends])) if filled else None,
        criterion=decision_tree._recipe().impurity if impurity else None,
        label=label,
        node_ids=node_ids,
        proportion=proportion,
        special_characters=special_characters,
        digits=".3g" if precision is None else f".{precision}f",
    )
    lines = ["digraph Tree {", *_settings(wording, fontname, filled, rounded, rotate)]
    for node, is_open in nodes.items():
        lines.append(statements.node(node, is_open))
        if node:
            lines.append(statements.edge(node))
    if leaves_parallel:
        lines.append(f"{{rank=same; {'; '.join(map(str, ends))}}} ;")
    text = "\n".join([*lines, "}\n"])
    if out_file is None:
        return text
    if hasattr(out_file, "write"):
        out_file.write(text)
    else:
        Path(out_file).write_text(text, encoding="utf-8")
    return None


@dataclass(frozen=True)
class _Statements:
    """Writes the nodes and edges of one graph."""

    wording: Wording
    coloring: Coloring | None
    criterion: str | None
    label: str
    node_ids: bool
    proportion: bool
    special_characters: bool
    digits: str

    def node(self, node: int, is_open: bool) -> str:
        wording = self.wording
        named = self.label == "all" or (self.label == "root" and node == 0)
        lines = [f"node #{node}" if named else f"#{node}"] if self.node_ids else []
        if not wording.tree.is_leaf.item(node):
            lines.append(wording.column(node) if is_open else "(...)")
        lines += [f"{name} = {text}" if named else text for name, text in self._figures(node)]
        if is_open and (surrogates := wording.surrogates(node)):
            lines += [wording.surrogates_heading(node), *map(str, surrogates)]
        return f"{node} [label={_label(lines)}{self._colors(node)}] ;"

    def edge(self, node: int) -> str:
        condition = self.wording.condition(node)
        known = condition.typeset_phrase if self.special_characters else condition.known_phrase
        lines = list(filter(None, [known, condition.missing_phrase]))
        return f"{self.wording.tree.parent.item(node)} -> {node} [label={_label(lines)}] ;"

    def _figures(self, node: int) -> Iterator[tuple[str, str]]:
        wording, tree = self.wording, self.wording.tree
        if self.criterion:
            yield self.criterion, f"{tree.impurity.item(node):{self.digits}}"
        rows = tree.row_count.item(node)
        yield "samples", percent(rows / tree.row_count[0]) if self.proportion else amount_text(rows)
        if not wording.classes:
            yield "value", wording.prediction(node)
            return
        if self.proportion:
            parts = [f"{share:{self.digits}}" for share in tree.probabilities[node].tolist()]
        else:
            parts = [amount_text(weight) for weight in tree.value[node].tolist()]
        yield "value", f"[{', '.join(parts)}]"
        yield "class", wording.prediction(node)

    def _colors(self, node: int) -> str:
        if self.coloring is None:
            return ""
        tree = self.wording.tree
        color = self.coloring.color(tree.value[node])
        if len(self.wording.classes) > 1:  # the closer the runner-up, the paler
            second, first = sorted(tree.probabilities[node].tolist())[-2:]
            color = palette.mixed(palette.PAPER, color, (first - second) / (1 - second))
        return f', fillcolor="{color}", fontcolor="{palette.ink_on(color)}"'


def _settings(
    wording: Wording, fontname: str, filled: bool, rounded: bool, rotate: bool
) -> Iterator[str]:
    font = f"fontname={_quoted(fontname)}"
    styles = [name for name, chosen in (("filled", filled), ("rounded", rounded)) if chosen]
    note = _label([wording.missing_note()] if len(wording.tree) > 1 else [])
    yield f"graph [rankdir={'LR' if rotate else 'TB'}, ordering=out, label={note}, {font}] ;"
    yield f'node [shape=box, style="{", ".join(styles)}", {font}] ;'
    yield f"edge [{font}] ;"


def _label(texts: list[str]) -> str:
    """Return texts as one label, in which line breaks stay and long lines wrap."""
    lines = "\n".join(texts).replace("\r\n", "\n").split("\n")
    if not "".join(lines).isprintable() or max(map(len, lines)) > _LINE_LENGTH:
        lines = [part for line in map(one_line, lines) for part in _wrapped(line)]
    return _quoted("\n".join(lines))


def _wrapped(line: str) -> list[str]:
    return textwrap.wrap(line, _LINE_LENGTH) if len(line) > _LINE_LENGTH else [line]


def _quoted(text: str) -> str:
    """Return a DOT string that shows this very text, though dot reads escapes and entities."""
    if len(text) > _PIECE_LENGTH:
        starts = range(0, len(text), _PIECE_LENGTH)
        return " + ".join(_quoted(text[start : start + _PIECE_LENGTH]) for start in starts)
    for character, escape in _ESCAPES:
        text = text.replace(character, escape)
    return f'"{text}"'
