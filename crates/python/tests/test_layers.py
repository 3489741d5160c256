"""The functions of one cloud, against the oracle, SciPy, FlowIO and the command."""

from pathlib import Path
from typing import Any

import flowio
import mscat
import numpy as np
import oracle
import pandas as pd
import pytest
import scipy.linalg
from conftest import Command, read_csv
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial import ConvexHull, KDTree


def test_wavelets_embedding_and_moments_match_the_oracle(points: np.ndarray) -> None:
    semigroup = oracle.markov_semigroup(points, 3, 8)
    bank = oracle.wavelets(semigroup)
    assert_allclose(mscat.wavelets(points), np.stack([w @ points for w in [*bank, semigroup[-1]]], axis=2), atol=1e-4)

    embedding = pd.DataFrame(mscat.embed(points), columns=mscat.feature_names(list("xyz"), embedding=True))
    assert_allclose(embedding["y|j=0.2"], np.abs(bank[2] @ np.abs(bank[0] @ points[:, 1])), atol=1e-4)
    assert_allclose(mscat.embed(points, low_pass=True)[:, 0], semigroup[-1] @ points[:, 0], atol=1e-4)

    roots = dict(zip(mscat.feature_names(list("xyz")), mscat.moments(points, roots=True).ravel()))
    for path, values in oracle.moments(bank, points, np.ones(len(points)), 2, 4).items():
        assert roots[oracle.feature_name("z", path, 3)] == pytest.approx(values[2, 2] ** (1 / 3), abs=2e-4)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"knn": 5, "neighbours": 20, "order": 3, "nonlinearity": "leaky-relu:0.2"},
        {"method": "spectral", "signals": "diracs:4", "seed": 3, "eigenpairs": 20, "per_octave": 2, "scales": 4},
        {"method": "spectral", "laplacian": "paper", "epsilon": 0.5, "dimension": 2, "moments": 2, "tolerance": 1e-6},
    ],
)
def test_moments_equal_the_commands(points: np.ndarray, settings: dict[str, Any], command: Command, tmp_path: Path) -> None:
    np.save(tmp_path / "cloud.npy", points)
    options = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    command("features", tmp_path / "cloud.npy", "-o", tmp_path / "out.csv", *options)
    expected = read_csv(tmp_path / "out.csv").iloc[0]
    assert_array_equal(mscat.moments(points, **settings).ravel(), expected)
    assert_array_equal(mscat.moments(tmp_path / "cloud.npy", **settings).ravel(), expected)


def test_covariances_equal_the_commands(points: np.ndarray, command: Command, tmp_path: Path) -> None:
    np.save(tmp_path / "cloud.npy", points)
    command("features", tmp_path / "cloud.npy", "-o", tmp_path / "out.csv", "--covariances", "--scales=3")
    expected = read_csv(tmp_path / "out.csv")
    rows = mscat.covariances(points, scales=3)
    assert_array_equal(rows, expected.to_numpy().reshape(3, -1))
    assert mscat.feature_names(["x0", "x1", "x2"], covariances=True, scales=3) == list(expected)
    estimator = mscat.SignalScattering(points, covariances=True, scales=3).set_output(transform="pandas")
    assert_array_equal(estimator.fit_transform(points.T), rows)


def test_neighbours_and_affinities(points: np.ndarray) -> None:
    distances, indices = KDTree(points).query(points, 6)
    found = mscat.nearest_neighbours(points, 5)
    assert_array_equal(found.indices, indices[:, 1:])
    assert_allclose(found.distances, distances[:, 1:])

    kernel = oracle.adaptive_kernel(points, 4)
    assert_allclose(mscat.affinities(points, knn=4).toarray(), kernel, atol=1e-12)
    thinned = mscat.affinities(points, knn=4, threshold=0.1)
    thinned.check_format()
    assert thinned.nnz == (kernel >= 0.1).sum()


def test_mesh_eigenpairs_solve_the_oracles_problem(sphere: np.ndarray) -> None:
    faces = ConvexHull(sphere).simplices
    stiffness, mass = oracle.cotangent_laplacian(sphere, faces)
    values, vectors, masses = mscat.eigenpairs(mscat.Cloud(sphere, np.asfortranarray(faces)), 10, method="mesh")
    assert_allclose(values, scipy.linalg.eigvalsh(stiffness, np.diag(mass))[:10], atol=1e-7)
    assert_allclose(stiffness @ vectors, masses[:, None] * vectors * values, atol=1e-5)


def test_a_mesh_in_pieces_is_welded_and_its_points_keep_their_order(sphere: np.ndarray) -> None:
    faces = ConvexHull(sphere).simplices
    whole, apart = mscat.Cloud(sphere, faces), mscat.Cloud(sphere[faces.ravel()], np.arange(faces.size).reshape(-1, 3))
    expected = mscat.wavelets(whole, method="mesh", eigenpairs=20)[faces.ravel()]
    assert_allclose(mscat.wavelets(apart, apart.points, method="mesh", eigenpairs=20), expected, atol=1e-3)
    _, vectors, masses = mscat.eigenpairs(apart, 10, method="mesh")
    assert_allclose(vectors.T @ (masses[:, None] * vectors), np.eye(10), atol=1e-6)


def test_condensation_gives_the_means_of_its_clusters(points: np.ndarray) -> None:
    centroids, sizes, clusters = mscat.condense(points, 20)
    assert len(sizes) == 19
    assert_array_equal(np.bincount(clusters), sizes)
    assert_allclose(pd.DataFrame(points).groupby(clusters).mean(), centroids)


def test_shot_is_what_the_signal_family_uses(sphere: np.ndarray) -> None:
    descriptors = mscat.shot(sphere, 0.8)
    assert_allclose(np.linalg.norm(descriptors, axis=1), 1, rtol=1e-5)
    assert_array_equal(mscat.moments(sphere, descriptors, order=1), mscat.moments(sphere, "shot:0.8", order=1))
    assert not np.allclose(mscat.shot(sphere, 0.8, normals=sphere), mscat.shot(sphere, 0.8, normals=-sphere))


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, np.asarray])
def test_an_adjacency_matrix_stands_in_for_the_kernel(points: np.ndarray, form: Any) -> None:
    kernel = form(oracle.adaptive_kernel(points, 3).astype(np.float32))
    assert_allclose(mscat.wavelets(signals=points, adjacency=kernel), mscat.wavelets(points), atol=2e-4)


def test_an_asymmetric_adjacency_matrix_is_refused(points: np.ndarray) -> None:
    with pytest.raises(ValueError, match="asymmetric"):
        mscat.moments(points, adjacency=sparse.triu(mscat.affinities(points)))


def test_fcs_files_read_as_flowio_wrote_them(tmp_path: Path) -> None:
    events = np.random.default_rng(0).uniform(0, 100, (50, 3)).astype(np.float32)
    with open(tmp_path / "cells.fcs", "wb") as file:
        spill = {"spillover": "2,FL1-A,FL2-A,1,0.1,0.2,1"}
        flowio.create_fcs(file, events.ravel().tolist(), ["Time", "FL1-A", "FL2-A"], ["", "CD4", "CD8"], spill)
    fcs = mscat.read_fcs(tmp_path / "cells.fcs")
    assert_array_equal(fcs.events[["Time", "FL1-A", "FL2-A"]], events)
    assert fcs.labels == [None, "CD4", "CD8"] and fcs.keywords["$TOT"] == "50"
    assert fcs.spillover is not None and fcs.spillover.loc["FL2-A", "FL1-A"] == 0.2

    cloud = mscat.read_cloud(tmp_path / "cells.fcs", preprocess="arcsinh:150")
    assert cloud.columns == ["CD4", "CD8"]
    assert_allclose(cloud.points, np.arcsinh(events[:, 1:] @ np.linalg.inv(fcs.spillover) / 150), atol=1e-9)
