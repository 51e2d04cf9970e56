"""The state of a whole estimator: its parameters and, once it is fitted, what it learned."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctree._engine.inputs import MAX_CLASSES
from ctree._estimator import TreeEstimator
from ctree._pruning.cross_validation import PruningRow
from ctree._state.columns import columns_of, schema_from
from ctree._state.reading import check_distinct, demand, record, typed, vector
from ctree._state.tree_tables import TABLES, tables_of, tree_from
from ctree._table import ArrayTable, Table

State = dict[str, Any]

VERSION = 1

_FITTED_ATTRIBUTES = ("tree_", "schema_", "classes_", "ccp_alpha_", "pruning_table_", "_predictor")
PRUNING_FIELDS = {"alpha": float, "leaves": int, "cost": float, "cv_cost": float, "cv_std": float}


def state_of(model: TreeEstimator) -> State:
    """Return the state of a fitted or unfitted estimator.

    ``parameters`` and ``attributes`` hold the caller's own objects, whatever they are.
    """
    parameters = model.get_params(deep=False)
    # What scikit-learn, a subclass or the user has put on the estimator, such as metadata requests.
    attributes = {
        name: value
        for name, value in vars(model).items()
        if name not in parameters and name not in _FITTED_ATTRIBUTES
    }
    state: State = {"version": VERSION, "parameters": parameters}
    if attributes:
        state["attributes"] = attributes
    if "tree_" in vars(model):
        state["fitted"] = _fitted_state(model)
    return state


def restore(model: TreeEstimator, state: State) -> None:
    """Put a state into a new estimator, or raise ValueError if the state is not sound."""
    check_version(state.get("version"))
    record(state, "the model", ["version", "parameters"], ["attributes", "fitted"])
    # A parameter that is newer than the state takes its default.
    vars(model).update(type(model).__init__.__kwdefaults__ or {})
    vars(model).update(state["parameters"], **state.get("attributes", {}))
    if "fitted" in state:
        _restore_fitted(model, state["fitted"])


def check_version(version: object) -> None:
    """Refuse a state that a later release wrote."""
    if type(version) is not int or version < 1:
        raise ValueError(f"the format version must be a whole number from 1, not {version!r}")
    if version > VERSION:
        raise ValueError(
            f"the model has format version {version}, but this release of ctree reads versions up "
            f"to {VERSION}. Upgrade ctree to open it"
        )


def _fitted_state(model: TreeEstimator) -> State:
    learned = vars(model)
    state: State = {"named": model.schema_.named, "columns": columns_of(model.schema_)}
    if "classes_" in learned:
        state["classes"] = learned["classes_"]
    if "ccp_alpha_" in learned:
        state["ccp_alpha"] = learned["ccp_alpha_"]
    if "pruning_table_" in learned:
        state["pruning_table"] = _pruning_columns(learned["pruning_table_"])
    return state | tables_of(model.tree_)


def _restore_fitted(model: TreeEstimator, state: object) -> None:
    classifies = model._estimator_type == "classifier"
    required = ["named", "columns", "missing", *TABLES, *(["classes"] if classifies else [])]
    fitted = record(state, "the model", required, ["ccp_alpha", "pruning_table"])
    schema = schema_from(fitted["columns"], fitted["named"])
    classes = _classes_from(fitted["classes"]) if classifies else None
    tree = tree_from(fitted, schema, 0 if classes is None else len(classes))
    further: dict[str, Any] = {}
    if "ccp_alpha" in fitted:
        further["ccp_alpha_"] = vector([fitted["ccp_alpha"]], float, "'ccp_alpha'").item()
    if "pruning_table" in fitted:
        further["pruning_table_"] = _pruning_table_from(fitted["pruning_table"])
    model._adopt(tree, schema, classes, **further)


def _classes_from(state: object) -> NDArray[Any]:
    classes = typed(state, np.ndarray, "'classes'")
    demand(classes.ndim == 1, "'classes' must be a flat array")
    demand(0 < len(classes) <= MAX_CLASSES, f"there must be from 1 to {MAX_CLASSES:,} classes")
    check_distinct(classes.tolist(), "'classes'", "label")
    return classes


def _pruning_columns(table: Table[PruningRow] | None) -> State | None:
    if table is None:
        return None
    return {
        field: np.array(table._column(field), dtype=kind) for field, kind in PRUNING_FIELDS.items()
    }


def _pruning_table_from(state: object) -> Table[PruningRow] | None:
    if state is None:
        return None
    table = record(state, "the pruning table", PRUNING_FIELDS)
    columns = [
        vector(table[field], kind, f"{field!r} in the pruning table")
        for field, kind in PRUNING_FIELDS.items()
    ]
    demand(len(set(map(len, columns))) == 1, "the pruning table's columns differ in length")
    return ArrayTable(PruningRow, columns)
