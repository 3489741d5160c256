"""The spatial features of one image as a skilled SciPy user would write them. Prints the seconds taken.

    python tissue_peer.py POSITIONS.npy SIGNALS.npy RADIUS... [--expect FEATURES.npy]

The cells are put in the order of a k-d tree's leaves. Each leaf's weights to the cells near it are a dense float32
block, which BLAS multiplies, and the leaves are shared among threads. That is faster than a sparse matrix per ring.
"""

import argparse
import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.spatial import cKDTree
from threadpoolctl import threadpool_limits

Array = np.ndarray
LEAF = 128
PRIOR_WEIGHT = 10.0


def disc_sums(points: Array, signals: Array, tree: cKDTree, radii: Array, cells: slice) -> Array:
    """For the cells of one leaf, the weighted sums of the signals over each disc."""
    low, high = points[cells].min(axis=0), points[cells].max(axis=0)
    centre = (low + high) / 2
    near = np.array(tree.query_ball_point(centre, radii[-1] + np.linalg.norm(high - centre), return_sorted=False))
    offsets = (points[near] - centre).astype(np.float32)
    gaps = np.linalg.norm(np.maximum(np.abs(offsets) - (high - centre), 0), axis=1)
    order = np.argsort(gaps)
    counts = np.searchsorted(gaps[order], radii[1:])
    offsets, values = offsets[order[: counts[-1]]], signals[near[order[: counts[-1]]]]

    own = (points[cells] - centre).astype(np.float32)
    left = np.column_stack([offsets, (offsets**2).sum(axis=1), np.ones(len(offsets), np.float32)])
    right = np.column_stack([2 * own, -np.ones(len(own), np.float32), -(own**2).sum(axis=1)])
    sums = []
    for inner, outer, count in zip(radii.tolist(), radii[1:].tolist(), counts):
        shifted = right + np.eye(right.shape[1], dtype=np.float32)[-1] * outer**2
        weights = (shifted / (outer**2 - inner**2)) @ left[:count].T
        sums.append(np.clip(weights, 0, 1, out=weights) @ values[:count])
    return np.array(sums)


def features(points: Array, markers: Array, radii: Array, threads: int) -> Array:
    order = cKDTree(points, LEAF).indices
    points, markers = points[order], markers[order].astype(np.float32)
    tree, cells = cKDTree(points, LEAF), len(points)
    z = (markers - markers.mean(axis=0, dtype=float).astype(np.float32)) / markers.std(axis=0, dtype=float).astype(
        np.float32
    )
    signals = np.column_stack([z, np.ones(cells, np.float32)])

    def leaf_sums(leaf: slice) -> tuple[Array, Array]:
        own = signals[leaf]
        rings = np.diff(disc_sums(points, signals, tree, radii, leaf), axis=0, prepend=own[None])
        return own.T @ rings, np.einsum("ik,jik,jik->jk", own, rings[:-2], rings[2:])

    leaves, branches = [], [tree.tree]
    while branches:
        branch = branches.pop()
        if branch.lesser is None:
            leaves.append(slice(branch.start_idx, branch.end_idx))
        else:
            branches += [branch.lesser, branch.greater]
    products, triples = np.zeros((len(radii) - 1, *2 * signals.shape[1:])), np.zeros((len(radii) - 3, signals.shape[1]))
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        for leaf_products, leaf_triples in pool.map(leaf_sums, leaves):
            products += leaf_products
            triples += leaf_triples

    pairs, skew = products[:, -1:, -1:], (z * z * z).mean(axis=0, dtype=float)
    correlations = (products[:, :-1, :-1] + pairs * (z.T @ z) / cells / (cells - 1)) / (pairs + PRIOR_WEIGHT)
    wavelets = -np.diff(correlations, axis=0)
    moments = (triples[:, :-1] - triples[:, -1:] * 2 * skew / (cells - 1) / (cells - 2)) / (triples[:, -1:] + PRIOR_WEIGHT)
    rows, columns = np.tril_indices(z.shape[1], -1)
    parts = [np.diagonal(wavelets, axis1=1, axis2=2), wavelets[:, rows, columns], moments / np.hypot(skew, 1)]
    return np.concatenate([part.T.ravel() for part in parts])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("positions", type=np.load)
    parser.add_argument("signals", type=np.load)
    parser.add_argument("radii", type=float, nargs="+")
    parser.add_argument("--expect", type=np.load, help="fail unless the features are these")
    given = parser.parse_args()
    threads = int(os.environ.get("OMP_NUM_THREADS", os.cpu_count() or 1))

    start = time.perf_counter()
    found = features(given.positions, given.signals, np.array(given.radii), threads)
    print(f"{time.perf_counter() - start:.3f}")
    if given.expect is not None:
        np.testing.assert_allclose(found, given.expect, atol=1e-4)


if __name__ == "__main__":
    main()
