"""A large tree's nodes are kept in mapped memory, which is given back as its arrays are written."""

import mmap
import weakref

import numpy as np
import pytest

import ctree
from ctree._engine import flattening

X = np.random.default_rng(0).normal(size=(60_000, 2))
Y = X[:, 0] + np.random.default_rng(1).normal(size=len(X))


@pytest.fixture
def mappings(monkeypatch):
    """Weak references to all the mappings that are made."""
    references, make = [], mmap.mmap

    def recorded(*arguments, **keywords):
        mapping = make(*arguments, **keywords)
        references.append(weakref.ref(mapping))
        return mapping

    monkeypatch.setattr(mmap, "mmap", recorded)
    return references


@pytest.mark.parametrize("n_jobs", [1, 3])
@pytest.mark.parametrize(
    "parameters",
    [{}, {"missing": "surrogate"}, {"max_leaf_nodes": 40_000}, {"min_impurity_decrease": 1e-7}],
    ids=str,
)
def test_the_nodes_are_gone_once_the_arrays_are_full(parameters, n_jobs, mappings, monkeypatch):
    alive = []

    def counted(**arrays):
        alive.append(sum(reference() is not None for reference in mappings))
        return ctree.tree.Tree(**arrays)

    monkeypatch.setattr(flattening, "Tree", counted)
    model = ctree.CARTRegressor(n_jobs=n_jobs, **parameters).fit(X, Y)
    assert len(mappings) > 2
    assert alive == [0]
    leaves = model.apply(X)
    means = np.bincount(leaves, Y)[leaves] / np.bincount(leaves)[leaves]
    np.testing.assert_allclose(model.predict(X), means, atol=1e-12)


def test_a_mapping_that_is_refused_is_a_memory_error(monkeypatch):
    def refuse(*_arguments, **_keywords):
        raise OSError(12, "Cannot allocate memory")

    monkeypatch.setattr(mmap, "mmap", refuse)
    with pytest.raises(MemoryError, match="more bytes for the tree"):
        ctree.CARTRegressor().fit(X, Y)
