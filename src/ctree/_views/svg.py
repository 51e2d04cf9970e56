"""A tree as a self-contained SVG picture."""

import math
import os
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

from ctree._estimator import TreeEstimator
from ctree._views.drawing import palette
from ctree._views.drawing.options import MAX_LEAVES, Options
from ctree._views.drawing.shapes import Box, Edge, Scene, Text
from ctree._views.names import Names

_OTHER_FORMATS = (".png", ".pdf", ".jpg", ".jpeg")
_FONTS = (
    "'Helvetica Neue', Arial, 'DejaVu Sans',"
    " 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
)


class Svg(str):
    """The text of an SVG file, which a notebook shows as the picture."""

    def _repr_svg_(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        from base64 import b64encode

        # A notebook shrinks an image to its own width, and the font with it. This scrolls instead.
        source = f"data:image/svg+xml;base64,{b64encode(self.encode()).decode()}"
        image = f'<img src="{source}" alt="Decision tree" style="max-width:none">'
        return f'<div style="overflow-x:auto">{image}</div>'


def export_svg(
    model: TreeEstimator,
    path: str | os.PathLike[str] | None = None,
    *,
    highlight: Any = None,
    max_leaves: int | None = MAX_LEAVES,
    max_depth: int | None = None,
    feature_names: Names = None,
    class_names: Names = None,
    impurity: bool = False,
    node_ids: bool = True,
    proportion: bool = False,
    precision: int | None = None,
) -> Svg:
    """Draw a fitted tree as SVG, which needs no other program, font file or network.

    Parameters
    ----------
    model : estimator
        A fitted model.
    path : path, optional
        A file to write the picture to, as UTF-8.
    highlight : row, optional
        A dict, Series, sequence or one-row table, whose path through the tree is marked.
    max_leaves : int or None, default=32
        Fold the deepest subtrees so that the picture has this many ends. None draws every leaf.
    max_depth : int, optional
        The depth of the deepest splits shown, where the root's is 0.
    feature_names, class_names : list or mapping, optional
        A name for each column or class in the model's order, or a mapping that renames some.
    impurity : bool, default=False
        Show each node's impurity.
    node_ids : bool, default=True
        Show each node's number, as ``rules``, ``apply`` and ``export_sql`` give it.
    proportion : bool, default=False
        Show shares of the rows in place of counts.
    precision : int, optional
        Round thresholds and means. By default a threshold is as short as it can be while true.

    Returns
    -------
    str
        The SVG text. A notebook shows it as the picture.

    Examples
    --------
    >>> import ctree
    >>> model = ctree.CARTClassifier().fit({"age": [20, 45]}, ["no", "yes"])
    >>> "≤ 32.5" in ctree.export_svg(model, highlight={"age": 30})
    True
    """
    from ctree._views.drawing.scene import compose

    options = Options(
        highlight=highlight,
        max_leaves=max_leaves,
        max_depth=max_depth,
        feature_names=feature_names,
        class_names=class_names,
        impurity=impurity,
        node_ids=node_ids,
        proportion=proportion,
        precision=precision,
    )
    if path is not None and (suffix := Path(path).suffix.lower()) in _OTHER_FORMATS:
        raise ValueError(
            f"path ends in {suffix!r}, but export_svg writes SVG. End it in '.svg', or draw with "
            "plot_tree and save with matplotlib."
        )
    svg = Svg("\n".join(_elements(compose(model, options))))
    if path is not None:
        Path(path).write_text(svg, encoding="utf-8")
    return svg


def _elements(scene: Scene) -> Iterator[str]:
    """Yield the file's lines. It has no ids or style sheet, which would clash in a shared page."""
    width, height = math.ceil(scene.width), math.ceil(scene.height)
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-family="{_FONTS}"'
        f' role="img" aria-label="{escape(scene.description)}">'
    )
    yield _shape(Box(0, 0, width, height, palette.PAPER))
    yield from map(_edge, scene.edges)
    for panel in scene.panels:
        yield f'<g data-role="{panel.role}">{"".join(map(_shape, panel.placed_shapes()))}</g>'
    yield "</svg>\n"


def _edge(edge: Edge) -> str:
    start, turn, *curve, end = (f"{x:.1f},{y:.1f}" for x, y in (edge.start, *edge.curve, edge.end))
    return (
        f'<path d="M{start} L{turn} C{" ".join(curve)} L{end}" fill="none"'
        f' stroke="{edge.color}" stroke-width="{edge.width:.1f}"/>'
    )


def _shape(shape: Box | Text) -> str:
    place = f'x="{shape.x:.1f}" y="{shape.y:.1f}"'
    if isinstance(shape, Text):
        anchor = ' text-anchor="middle"' if shape.centered else ""
        weight = ' font-weight="bold"' if shape.bold else ""
        spaces = ' xml:space="preserve"' if "  " in shape.text else ""
        look = f'font-size="{shape.size:g}" fill="{shape.color}"{anchor}{weight}{spaces}'
        return f"<text {place} {look}>{escape(shape.text, quote=False)}</text>"
    corners = f' rx="{shape.radius:g}"' if shape.radius else ""
    outline = f' stroke="{shape.outline}" stroke-width="{shape.outline_width:g}"'
    look = f'fill="{shape.fill}"{corners}{outline if shape.outline_width else ""}'
    return f'<rect {place} width="{shape.width:.1f}" height="{shape.height:.1f}" {look}/>'
