"""Compose a model's picture: rows of cards, the edges between them, a legend and notes."""

from collections.abc import Iterator
from dataclasses import dataclass

from ctree._estimator import TreeEstimator
from ctree._views.conditions import Wording
from ctree._views.drawing import palette
from ctree._views.drawing.cards import CAPTION, Cards
from ctree._views.drawing.folding import Spot, fold
from ctree._views.drawing.highlight import Highlight
from ctree._views.drawing.layout import centers
from ctree._views.drawing.options import Options
from ctree._views.drawing.shapes import Edge, Panel, Scene

_MARGIN = 16.0
_LEAST_WIDTH = 360.0
_WIDEST_EDGE, _THINNEST_EDGE = 30.0, 1.5
_STEM = 8.0  # of straight edge between a condition and its card


def compose(model: TreeEstimator, options: Options) -> Scene:
    """Return the picture of a model."""
    options.validate()
    wording = Wording(model, options.feature_names, options.class_names, options.precision)
    row = Highlight(model, wording, options.highlight)
    spots = fold(wording.tree, options.max_depth, options.max_leaves, row.shares)
    cards = Cards(wording, spots, options, model._recipe().impurity, row)
    blocks = _arrange(spots, cards)

    tree_width = max(block.x + block.width / 2 for block in blocks.values())
    bottom = max(block.row_bottom for block in blocks.values())
    notes = [row.note, _folding_note(wording, spots, options), _edge_note(wording)]
    foot = list(_foot(cards, notes, max(tree_width, _LEAST_WIDTH), bottom + _MARGIN + 4))
    width = max(tree_width, *(panel.width for panel in foot))
    for block in blocks.values():
        block.x += _MARGIN + (width - tree_width) / 2

    return Scene(
        width=width + 2 * _MARGIN,
        height=foot[-1].y + foot[-1].height + _MARGIN,
        description=f"Decision tree with {_leaves(wording.tree.n_leaves)}",
        edges=sorted(_edges(blocks, cards), key=_layer),
        panels=[*(panel for block in blocks.values() for panel in block.panels()), *foot],
    )


@dataclass(slots=True)
class _Block:
    """A card under the condition that leads to it. Only edges run above ``row_top``."""

    card: Panel
    condition: Panel | None
    x: float = 0.0  # of the middle
    y: float = _MARGIN  # of the card's top
    row_top: float = _MARGIN
    row_bottom: float = 0.0

    @property
    def width(self) -> float:
        return max(self.card.width, self.condition.width if self.condition else 0.0)

    def panels(self) -> Iterator[Panel]:
        if label := self.condition:
            yield label.at(self.x - label.width / 2, self.y - _STEM - label.height)
        yield self.card.at(self.x - self.card.width / 2, self.y)


def _arrange(spots: list[Spot], cards: Cards) -> dict[Spot, _Block]:
    """Give each depth a row of its own, and leave a band between rows for the edges to turn in."""
    blocks = {
        spot: _Block(cards.card(spot), cards.condition(spot) if spot.depth else None)
        for spot in spots
    }
    x = centers(spots, {spot: block.width for spot, block in blocks.items()})
    left = min(x[spot] - block.width / 2 for spot, block in blocks.items())
    row, top = spots[:1], _MARGIN
    while row:
        members = [blocks[spot] for spot in row]
        y = top + max(each.condition.height + _STEM if each.condition else 0 for each in members)
        bottom = y + max(block.card.height for block in members)
        for spot, block in zip(row, members, strict=True):
            block.x, block.y, block.row_top, block.row_bottom = x[spot] - left, y, top, bottom
        reach = max((x[spot] - x[spot.children[0]] for spot in row if spot.children), default=0)
        top = bottom + min(28 + reach / 8, 120)
        row = [child for spot in row for child in spot.children]
    return blocks


def _edges(blocks: dict[Spot, _Block], cards: Cards) -> Iterator[Edge]:
    """Yield the branches of each split, which leave it side by side like strands of one rope."""
    for spot, parent in blocks.items():
        widths = [_WIDEST_EDGE * cards.share(child) for child in spot.children]
        left = parent.x - sum(widths) / 2
        for child, width in zip(spot.children, widths, strict=True):
            x, block = left + width / 2, blocks[child]
            top, bottom = parent.row_bottom, block.row_top
            pull = 0.65 * (bottom - top)
            yield Edge(
                start=(x, parent.y + parent.card.height),
                curve=((x, top), (x, top + pull), (block.x, bottom - pull), (block.x, bottom)),
                end=(block.x, block.y),
                width=max(width, _THINNEST_EDGE),
                color=cards.edge_color(child),
            )
            left += width


def _layer(edge: Edge) -> tuple[bool, float]:
    """Lay thin edges over wide ones, and the highlighted path over all."""
    return edge.color == palette.PATH, -edge.width


def _foot(cards: Cards, notes: list[str], width: float, y: float) -> Iterator[Panel]:
    """Yield the legend and then the notes, one below another."""
    panels = [cards.coloring.legend(width)._replace(role="legend")]
    for note in filter(None, notes):
        text = CAPTION.paragraph(note, palette.MUTED, width, centered=False)
        panels.append(text._replace(role="note"))
    for panel in panels:
        yield panel.at(_MARGIN, y)
        y += panel.height + 5


def _folding_note(wording: Wording, spots: list[Spot], options: Options) -> str:
    tree = wording.tree
    shown = sum(len(spot.nodes) == 1 and bool(tree.is_leaf[spot.nodes[0]]) for spot in spots)
    if shown == tree.n_leaves:
        return ""
    limits = {"max_leaves": options.max_leaves, "max_depth": options.max_depth}
    why = ", ".join(f"{name}={limit}" for name, limit in limits.items() if limit is not None)
    folded = tree.n_leaves - shown
    return f"{folded:,} of {_leaves(tree.n_leaves)} are folded into stacked cards ({why})."


def _edge_note(wording: Wording) -> str:
    if len(wording.tree) == 1:
        return ""
    return f"Edge width shows the share of rows. {wording.missing_note()}"


def _leaves(count: int) -> str:
    return f"{count:,} leaves" if count > 1 else "1 leaf"
