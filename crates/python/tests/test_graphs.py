"""Signals on a graph that the user gives."""

import pickle
from pathlib import Path

import mscat
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

NAMES = list("abcdefg")


@pytest.fixture
def weights() -> np.ndarray:
    """A weighted triangle with a tail, a separate pair, and an isolated node."""
    upper = sparse.coo_array(([1, 2, 0.5, 1, 3], ([0, 1, 0, 2, 4], [1, 2, 2, 3, 5])), shape=(7, 7)).toarray()
    return upper + upper.T


def test_every_form_of_a_graph_takes_the_lazy_walk(weights: np.ndarray, tmp_path: Path) -> None:
    signal = pd.Series(np.random.default_rng(0).normal(size=7), NAMES)
    degrees = weights.sum(axis=1)
    walk = np.eye(7) - (np.diag(degrees) - weights) / np.maximum(degrees, 1)[:, None] / 2
    (tmp_path / "edges.csv").write_text("source,target,weight\ne,f,3\nc,d,1\na,c,0.5\nb,c,2\na,b,1\n")
    backwards = pd.DataFrame(weights, NAMES, NAMES).iloc[::-1, ::-1]
    named = pickle.loads(pickle.dumps(mscat.Graph(backwards)))
    for graph in [weights, sparse.csr_array(weights), tmp_path / "edges.csv", backwards, named]:
        found = mscat.wavelets(signals=signal, graph=graph, scales=2)
        np.testing.assert_allclose(found[:, 0, 1], (walk - walk @ walk) @ signal, atol=1e-4)


def test_components_and_eigenvalues(weights: np.ndarray) -> None:
    graph = mscat.Graph(weights)
    assert graph.components.tolist() == [0, 0, 0, 0, 1, 1, 2]
    expected = np.linalg.eigvalsh(np.diag(weights.sum(axis=1)) - weights)
    np.testing.assert_allclose(graph.eigenvalues(laplacian="paper"), expected, atol=1e-6)


def test_the_estimator_gives_each_signals_moments(weights: np.ndarray) -> None:
    signals = np.random.default_rng(0).normal(size=(3, 7))
    expected = mscat.moments(signals=signals.T, graph=weights).reshape(3, -1)
    np.testing.assert_allclose(mscat.SignalScattering(graph=weights).fit_transform(signals), expected, atol=1e-6)


def test_an_adjacency_matrix_is_no_cloud(weights: np.ndarray) -> None:
    for matrix in [weights, weights > 0, sparse.csr_array(weights), weights.tolist(), mscat.Graph(weights)]:
        with pytest.raises(ValueError, match="graph="):
            mscat.moments(matrix)  # type: ignore[arg-type]
    with pytest.raises(ValueError, match="graph="):
        mscat.ManifoldScattering().fit([np.kron(np.eye(3), weights)] * 2)
    assert len(mscat.moments(mscat.Cloud(weights), scales=2)) == 7
