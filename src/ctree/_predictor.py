"""From a raw table to a fitted tree's answers."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctree._data import encode, encode_sparse
from ctree._data.frames import is_dask, is_sparse
from ctree._data.schema import Schema
from ctree._engine.inputs import EncodedTable
from ctree._engine.predict import Router
from ctree._threads import thread_count
from ctree.tree import Floats, Integers, Tree, most_probable, offsets_of

_PLAIN_TYPES = (np.ndarray, list, dict)  # one row of these would feel a test for other types


class Predictor:
    """One fit's tree, schema and classes, with the look-up tables that its first use builds.

    A refit replaces the whole of it, so a prediction under way in another thread stays sound.
    """

    def __init__(self, tree: Tree, schema: Schema, classes: NDArray[Any] | None) -> None:
        self.tree = tree
        self.schema = schema
        self.classes = classes

    @cached_property
    def router(self) -> Router:
        """The tree, packed for routing."""
        return Router(self.tree)

    @cached_property
    def outputs(self) -> Floats:
        """What a divided row blends: each node's class shares, or its mean in one column."""
        return self.tree.value if self.classes is None else self.tree.probabilities

    @cached_property
    def predictions(self) -> NDArray[Any]:
        """Each node's label or mean."""
        return self._decide(self.outputs)

    def encode(self, X: Any) -> EncodedTable:
        """Convert the columns that the tree reads."""
        if type(X) not in _PLAIN_TYPES and is_sparse(X):
            return encode_sparse(self.schema, X, self.tree.used_features)
        return encode(self.schema, X, self.tree.used_features)

    def apply(self, X: Any, n_jobs: int | None) -> Integers:
        """Return the deepest node that each whole row reaches."""
        if is_dask(X):
            return self._lazily(Predictor.apply, X)
        return self._route(self.encode(X), n_jobs)[0]

    def predict(self, X: Any, n_jobs: int | None) -> NDArray[Any]:
        """Return each row's label or mean."""
        if is_dask(X):
            return self._lazily(Predictor.predict, X)
        table = self.encode(X)
        answers, divided = self._look_up(table, self.predictions, n_jobs)
        if len(divided):
            answers[divided] = self._decide(self.router.blend(table, divided, self.outputs))
        return answers

    def predict_proba(self, X: Any, n_jobs: int | None) -> Floats:
        """Return each row's class shares."""
        if is_dask(X):
            return self._lazily(Predictor.predict_proba, X)
        table = self.encode(X)
        shares, divided = self._look_up(table, self.outputs, n_jobs)
        if len(divided):
            shares[divided] = self.router.blend(table, divided, self.outputs)
        return shares

    def decision_path(self, X: Any, n_jobs: int | None) -> Any:
        """Return a sparse matrix that marks the nodes from the root to where each row stops."""
        from scipy.sparse import csr_matrix

        nodes, _ = self._route(self.encode(X), n_jobs)
        shape = len(nodes), len(self.tree)
        offsets = offsets_of(self.tree.depth[nodes] + 1)
        visited = np.zeros(offsets[-1], dtype=np.intp)
        places = offsets[1:] - 1
        while len(nodes):  # all rows climb together, filling their paths from the end
            visited[places] = nodes
            climbing = nodes > 0
            nodes, places = self.tree.parent[nodes[climbing]], places[climbing] - 1
        return csr_matrix((np.ones_like(visited), visited, offsets), shape=shape)

    def _lazily(self, method: Callable[..., NDArray[Any]], X: Any) -> NDArray[Any]:
        from ctree._distributed.predicting import lazily

        return lazily(method, self, X)

    def _route(self, table: EncodedTable, n_jobs: int | None) -> tuple[Integers, Integers]:
        return self.router.apply(table, thread_count(n_jobs, table.row_count))

    def _look_up(
        self, table: EncodedTable, by_node: NDArray[Any], n_jobs: int | None
    ) -> tuple[NDArray[Any], Integers]:
        return self.router.answer(table, by_node, thread_count(n_jobs, table.row_count))

    def _decide(self, outputs: Floats) -> NDArray[Any]:
        return outputs[:, 0] if self.classes is None else self.classes[most_probable(outputs)]
