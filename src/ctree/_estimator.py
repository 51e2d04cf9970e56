"""The one path by which every estimator fits and prunes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from ctree import _parameters as check
from ctree._data import check_class_count, encode, learn_schema, read_table, read_weights
from ctree._data.frames import is_dask
from ctree._data.pairing import warn_of_reordered_rows
from ctree._data.schema import Schema
from ctree._engine.growing import grow
from ctree._engine.inputs import EncodedTable, Recipe, Training
from ctree._fitted import FittedTree
from ctree._job import Job, Progress, progress_bar
from ctree._outcomes import Outcomes, as_training, weights_for_judging
from ctree._pruning.cost_complexity import Cost, weakest_links
from ctree._pruning.reduced_error import reduce_error
from ctree._pruning.size import keep_best_splits
from ctree._threads import thread_count
from ctree.tree import Floats, Tree


@dataclass(kw_only=True, eq=False, repr=False)
class TreeEstimator(FittedTree, ABC):
    """The parameters and the fit of all four estimators. A subclass supplies the recipe."""

    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    min_weight_fraction_leaf: float = 0.0
    categorical_features: Sequence[str | int | bool] | None = None
    n_jobs: int | None = None
    verbose: bool | int = False

    tree_: Tree = field(init=False)
    schema_: Schema = field(init=False)

    _discrete_numbers: ClassVar[bool] = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree. A fit that fails or is interrupted leaves the estimator as it was.

        Parameters
        ----------
        X : table
            An array, data frame, sparse matrix, mapping of columns or list of rows. It may hold
            numbers, text, dates and gaps. A Dask DataFrame is fitted on its cluster.
        y : sequence
            Each row's label or target.
        sample_weight : sequence of float, optional
            A whole weight equals repeating the row, and zero equals dropping it.

        Returns
        -------
        self

        Examples
        --------
        >>> import ctree
        >>> ctree.ID3Classifier().fit({"sky": ["sun", "rain"]}, ["walk", "bus"]).get_n_leaves()
        2
        """
        if is_dask(X):
            from ctree._distributed.fitting import fit

            fit(self, X, y, sample_weight)
            return self
        job = self._prepare(X, y, sample_weight)
        if self.verbose:
            with progress_bar(type(self).__name__) as progress:
                tree, further = self._learn(job, progress)
        else:
            tree, further = self._learn(job, None)
        self._adopt(tree, job.schema, job.classes, **further)
        return self

    def pruned(
        self,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        *,
        max_depth: int | None = None,
        ccp_alpha: float | None = None,
        max_leaf_nodes: int | None = None,
    ) -> Self:
        """Return a smaller fitted copy, without refitting. Several ways apply in the order below.

        Parameters
        ----------
        max_depth : int, optional
            Cut the tree off below this many tests.
        ccp_alpha : float, optional
            Prune by cost and complexity, at this price for a leaf.
        X, y, sample_weight : optional
            A validation set. From the bottom up, a subtree becomes a leaf wherever that predicts
            these rows at least as well.
        max_leaf_nodes : int, optional
            Keep the splits that improve most, from the root down, while they fit.

        Returns
        -------
        estimator
            With this one's parameters, so fitting it again grows the tree that was pruned.

        Examples
        --------
        >>> import ctree
        >>> model = ctree.CARTClassifier().fit([[1], [2], [3], [4], [5]], list("aabba"))
        >>> model.get_n_leaves(), model.pruned(max_depth=1).get_n_leaves()
        (3, 2)
        >>> model.pruned([[1], [3], [6]], list("abb")).get_n_leaves()
        2
        """
        fitted = self._require_fitted()
        if all(way is None for way in (X, y, max_depth, ccp_alpha, max_leaf_nodes)):
            raise ValueError("pruned needs max_depth, ccp_alpha, max_leaf_nodes, or X and y.")
        if (X is None) != (y is None) or (X is None and sample_weight is not None):
            raise ValueError("To prune against a validation set, pass both X and y.")
        tree, further = fitted.tree, {}
        if (depth := check.limit("max_depth", max_depth, 0)) is not None:
            tree = tree.cut(tree.depth >= depth)
        if ccp_alpha is not None:
            alpha = check.number("ccp_alpha", ccp_alpha, 0)
            tree = weakest_links(tree, self._cost()).prune(alpha)
            if hasattr(self, "ccp_alpha_"):
                further["ccp_alpha_"] = max(alpha, self.ccp_alpha_)
        if X is not None:
            warn_of_reordered_rows(X=X, y=y, sample_weight=sample_weight)
            tree = reduce_error(tree, *self._label(fitted.encode(X), y, sample_weight))
        if (leaves := check.limit("max_leaf_nodes", max_leaf_nodes, 1)) is not None:
            tree = keep_best_splits(tree, leaves)
        smaller = object.__new__(type(self))
        vars(smaller).update(vars(self))
        smaller._adopt(tree, fitted.schema, fitted.classes, **further)
        return smaller

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        from ctree._views.svg import export_svg

        bundle = {"text/plain": repr(self)}
        if self.__sklearn_is_fitted__():
            picture = export_svg(self)
            bundle |= {"image/svg+xml": str(picture), "text/html": picture._repr_html_()}
        return bundle

    def __getstate__(self) -> dict[str, Any]:
        from ctree._state import state_of

        return state_of(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        from ctree._state import restore

        restore(self, state)

    # What an algorithm decides.

    @abstractmethod
    def _own_recipe(self, row_count: int, feature_count: int, **limits: Any) -> Recipe:
        """Check the algorithm's own parameters, and add them to the limits that all share."""

    @abstractmethod
    def _read_outcomes(self, y: Any, weights: Floats | None, row_count: int) -> Outcomes:
        """Read the labels or targets of a new fit."""

    def _encode_outcomes(self, y: Any, weights: Floats | None, row_count: int) -> Outcomes:
        """Read labels or targets as the fitted tree knows them; -1 is a label that it does not."""
        return self._read_outcomes(y, weights, row_count)

    def _as_training(self, schema: Schema, table: EncodedTable, outcomes: Outcomes) -> Training:
        weights = outcomes.weights
        if weights is not None and (unit := self._weight_of_a_case(weights.mean())) != 1:
            outcomes = outcomes._replace(weights=weights / unit)
        return as_training(schema, table, outcomes)

    def _weight_of_a_case(self, mean_weight: float) -> float:
        """Return the weight that is to count as 1. Products of extreme ones would not be finite."""
        return 1.0 if 1e-20 <= mean_weight <= 1e20 else mean_weight

    def _seeded(self, recipe: Recipe) -> Recipe:
        """Add a seed. Only a fit does, since drawing one moves the user's generator on."""
        return recipe

    def _cost(self) -> Cost:
        return "impurity"

    def _learn(self, job: Job, progress: Progress | None) -> tuple[Tree, dict[str, Any]]:
        """Return the finished tree, and any further fitted attributes by name."""
        return grow(job.training, job.recipe, job.threads, progress), {}

    # The steps of a fit. None changes the estimator.

    def _prepare(self, X: Any, y: Any, sample_weight: Any) -> Job:
        warn_of_reordered_rows(X=X, y=y, sample_weight=sample_weight)
        raw = read_table(X)
        given = self._read_outcomes(y, read_weights(sample_weight, raw.row_count), raw.row_count)
        kept = given.kept_rows()
        outcomes = given if kept is None else given.take(kept).without_absent_classes()
        schema, table = learn_schema(
            raw,
            categorical_features=self.categorical_features,
            discrete_numbers=self._discrete_numbers,
            keep=kept,
        )
        training = self._as_training(schema, table, outcomes)
        check_class_count(schema, training.class_count)
        feature_count = len(schema.features)
        return Job(
            training,
            self._seeded(self._recipe_for(table.row_count, feature_count)),
            thread_count(self.n_jobs, table.row_count * feature_count),
            schema,
            outcomes.classes,
            given,
        )

    def _recipe_for(self, row_count: int, feature_count: int) -> Recipe:
        if not isinstance(self.verbose, (int, np.integer, np.bool_)):
            raise check.refusal("verbose", self.verbose, "True or False")
        return self._own_recipe(
            row_count,
            feature_count,
            max_depth=check.limit("max_depth", self.max_depth, 1),
            max_leaf_nodes=check.limit("max_leaf_nodes", self.max_leaf_nodes, 2),
            min_impurity_decrease=check.number(
                "min_impurity_decrease", self.min_impurity_decrease, 0
            ),
            min_weight_fraction_leaf=check.number(
                "min_weight_fraction_leaf", self.min_weight_fraction_leaf, 0, 0.5
            ),
        )

    # What the views need of a fitted model.

    def _recipe(self) -> Recipe:
        """Return the recipe, with fractions of the table resolved as they were in the fit."""
        row_count = round(self._require_fitted().tree.row_count[0])
        return self._recipe_for(row_count, self.n_features_in_)

    def _training(self, X: Any, y: Any, sample_weight: Any = None) -> Training:
        """Return labelled rows, with every column, as the fit would have seen them."""
        schema = self._require_fitted().schema
        table = encode(schema, X, range(len(schema.features)))
        table, outcomes = self._label(table, y, sample_weight)
        if outcomes.classes is not None and outcomes.values.min() < 0:
            raise ValueError(
                "y has a label that the model was not fitted on. "
                f"Keep only the rows of its classes, {outcomes.classes.tolist()}."
            )
        return self._as_training(schema, table, outcomes)

    def _label(
        self, table: EncodedTable, y: Any, sample_weight: Any
    ) -> tuple[EncodedTable, Outcomes]:
        """Pair encoded rows with their outcomes, and drop the weightless ones."""
        weights = weights_for_judging(sample_weight, table.row_count)
        outcomes = self._encode_outcomes(y, weights, table.row_count)
        kept = outcomes.kept_rows()
        return table if kept is None else table.take(kept), outcomes.take(kept)
