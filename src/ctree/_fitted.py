"""What a fitted estimator answers, however its tree was made."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctree._data.schema import Schema
from ctree._engine.inputs import EncodedTable
from ctree._engine.predict import Router
from ctree._predictor import Predictor
from ctree._sklearn import SklearnProtocol, not_fitted
from ctree.tree import Floats, Integers, Tree


class FittedTree(SklearnProtocol):
    """The methods that need only the tree, its schema and its classes."""

    n_jobs: int | None

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's label or target. Named columns are matched by name.

        Examples
        --------
        >>> import ctree
        >>> model = ctree.ID3Classifier().fit({"sky": ["sun", "rain"]}, ["walk", "bus"])
        >>> model.predict({"sky": ["rain", "sun"]}).tolist()
        ['bus', 'walk']
        """
        return self._require_fitted().predict(X, self.n_jobs)

    def apply(self, X: Any) -> Integers:
        """Return the deepest node that each whole row reaches.

        That is a leaf, unless a gap or an unseen level stops or divides the row on the way.

        Examples
        --------
        >>> import ctree
        >>> model = ctree.ID3Classifier().fit({"sky": ["sun", "rain"]}, ["walk", "bus"])
        >>> model.apply({"sky": ["rain", "sun", None]}).tolist()
        [1, 2, 0]
        """
        return self._require_fitted().apply(X, self.n_jobs)

    def decision_path(self, X: Any) -> Any:
        """Return a SciPy CSR matrix, rows by nodes, of the paths that end at ``apply(X)``.

        Examples
        --------
        >>> import ctree
        >>> model = ctree.ID3Classifier().fit({"sky": ["sun", "rain"]}, ["walk", "bus"])
        >>> model.decision_path({"sky": ["sun"]}).toarray().tolist()
        [[1, 0, 1]]
        """
        return self._require_fitted().decision_path(X, self.n_jobs)

    def get_depth(self) -> int:
        """Return the number of tests on the longest path.

        Examples
        --------
        >>> import ctree
        >>> ctree.CARTClassifier().fit([[1], [2], [3]], ["a", "b", "c"]).get_depth()
        2
        """
        return self._require_fitted().tree.max_depth

    def get_n_leaves(self) -> int:
        """Return the number of leaves.

        Examples
        --------
        >>> import ctree
        >>> ctree.CARTClassifier().fit([[1], [2], [3]], ["a", "b", "c"]).get_n_leaves()
        3
        """
        return self._require_fitted().tree.n_leaves

    @property
    def n_features_in_(self) -> int:
        """The number of training columns, identifiers included."""
        return len(self._require_fitted().schema.features)

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The names of the training columns, if they had any."""
        schema = self._require_fitted().schema
        if not schema.named:
            raise AttributeError("feature_names_in_ needs a fit on a table with column names.")
        return np.array(schema.names, dtype=object)

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the fall in impurity; all zero for a single leaf."""
        return self._require_fitted().tree.importances(self.n_features_in_)

    def _adopt(
        self, tree: Tree, schema: Schema, classes: NDArray[Any] | None, **further: Any
    ) -> None:
        """Become fitted in one call, which neither Ctrl-C nor another thread can come between."""
        if classes is not None:
            further["classes_"] = classes
        predictor = Predictor(tree, schema, classes)
        vars(self).update(further, tree_=tree, schema_=schema, _predictor=predictor)

    @cached_property
    def _predictor(self) -> Predictor:
        """Refuse, until ``_adopt`` fills this cache. Being a cache keeps it out of pickles."""
        raise not_fitted(self)

    def _require_fitted(self) -> Predictor:
        return self._predictor

    @property
    def _router(self) -> Router:
        return self._require_fitted().router

    def _encode(self, X: Any) -> EncodedTable:
        return self._require_fitted().encode(X)
