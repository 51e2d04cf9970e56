"""Write an estimator's state to a file, and make an estimator from one."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from ctree._data.messages import warn
from ctree._estimator import TreeEstimator
from ctree._state.estimator import State, restore, state_of
from ctree._state.json_text import state_from, text_of
from ctree._state.json_values import to_json
from ctree._state.reading import demand, record
from ctree._threads import thread_count
from ctree.c45 import C45Classifier
from ctree.cart import CARTClassifier, CARTRegressor
from ctree.id3 import ID3Classifier

_ESTIMATORS: dict[str, type[TreeEstimator]] = {
    each.__name__: each for each in (ID3Classifier, C45Classifier, CARTClassifier, CARTRegressor)
}


def write_model(model: TreeEstimator, path: str | os.PathLike[str]) -> None:
    """Do the work of `ctree.save`."""
    if type(model) not in _ESTIMATORS.values():
        raise TypeError(
            f"model must be one of {', '.join(_ESTIMATORS)}, not {type(model).__name__}. "
            "Call save(model, path), or use pickle for a subclass or a pipeline."
        )
    _check_parameters(model)
    state = state_of(model)
    state["parameters"] = _plain_parameters(state["parameters"])
    _write_atomically(text_of(type(model).__name__, state), Path(path))


def read_model(path: str | os.PathLike[str]) -> TreeEstimator:
    """Do the work of `ctree.load`."""
    content = Path(path).read_bytes()
    try:
        return _model_from(*state_from(content))
    except RecursionError:
        cause = "its values are nested too deeply"
    except (TypeError, ValueError) as error:
        cause = str(error).removesuffix(".")
    raise ValueError(f"Cannot load {os.fspath(path)}: {cause}.")


def _model_from(name: str, state: State) -> TreeEstimator:
    demand(name in _ESTIMATORS, f"'estimator' must be one of {list(_ESTIMATORS)}, not {name!r}")
    model = _ESTIMATORS[name]()
    record(state["parameters"], "'parameters'", [], model.get_params())
    restore(model, state)
    _check_parameters(model)
    return model


def _check_parameters(model: TreeEstimator) -> None:
    """Check those that a fitted model still reads, as they can be changed after the fit."""
    model._recipe()
    model._cost()
    thread_count(model.n_jobs, 0)


def _plain_parameters(parameters: State) -> State:
    plain = {}
    for name, value in parameters.items():
        try:
            to_json(value)
        except TypeError as error:
            warn(f"{name} is not saved, so a loaded model has its default: {error}.")
        else:
            plain[name] = value
    return plain


def _write_atomically(pieces: Iterable[str], path: Path) -> None:
    target = path.resolve()  # a link keeps pointing at the model
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        # UTF-8 has no lone surrogates, and their backslash form is also JSON's escape for them.
        with draft.open("x", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
