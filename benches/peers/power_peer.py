"""Scores other methods on the cohorts of `cargo xtask power`, and prints each one's AUC on each cohort as JSON.

python power_peer.py FOLDER...

A folder holds cells.npy, samples.npy (each cell's sample), neighbours.npy and distances.npy (each cell's nearest other
cells), and design.json (labels and folds). Each method describes the samples once, from the cells of all of them, and
ridge regression is cross-validated on that. A method whose package is not installed scores null.
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import pdist
from sklearn.cluster import MiniBatchKMeans
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import RidgeClassifierCV
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

Table = NDArray[np.floating]
# The clusterings are fitted to this many cells, and then applied to all.
FITTED = 50_000


@dataclass
class Cohort:
    folder: Path
    cells: Table
    samples: NDArray[np.integer]

    def draw(self, count: int) -> Table:
        return np.random.default_rng(0).permutation(self.cells)[:count]

    def counts(self, clusters: NDArray[np.integer]) -> Table:
        return np.asarray(pd.crosstab(self.samples, clusters), dtype=float)


def ckme(cohort: Cohort) -> Table:
    """Kernel mean embedding by random Fourier features, at half the median distance."""
    width = np.median(pdist(cohort.draw(1000))) / 2
    features = RBFSampler(gamma=0.5 / width**2, n_components=1000, random_state=0).fit(cohort.cells)
    return np.array([features.transform(cohort.cells[cohort.samples == at]).mean(0) for at in np.unique(cohort.samples)])


def flowsom_shares(cohort: Cohort) -> Table:
    """The shares of FlowSOM's hundred clusters."""
    from flowsom.models import SOMEstimator

    counts = cohort.counts(SOMEstimator(seed=0).fit(cohort.draw(FITTED)).predict(cohort.cells))
    return counts / counts.sum(1, keepdims=True)


def log_ratios(cohort: Cohort) -> Table:
    """Centred log-ratios of thirty k-means clusters, which stand in for cell types."""
    logs = np.log1p(cohort.counts(MiniBatchKMeans(30, random_state=0).fit(cohort.draw(FITTED)).predict(cohort.cells)))
    return logs - logs.mean(1, keepdims=True)


def cna_abundances(cohort: Cohort) -> Table:
    """The neighbourhood abundance matrix of `cna`, on the graph that scanpy makes of these neighbours."""
    import anndata
    import cna
    from umap.umap_ import fuzzy_simplicial_set

    own = np.arange(len(cohort.cells))
    neighbours = np.column_stack([own, np.load(cohort.folder / "neighbours.npy")]).astype(np.int32)
    distances = np.column_stack([0 * own, np.load(cohort.folder / "distances.npy")])
    graph = fuzzy_simplicial_set(cohort.cells, neighbours.shape[1], None, None, knn_indices=neighbours, knn_dists=distances)
    cells = pd.DataFrame({"sample": cohort.samples}, index=own.astype(str))
    return np.asarray(cna.tl.nam(anndata.AnnData(obs=cells, obsp={"connectivities": graph[0].tocsr()}), "sample")[0])


# Each method, with the package that it needs.
PEERS: dict[str, tuple[str, Callable[[Cohort], Table]]] = {
    "CKME": ("sklearn", ckme),
    "FlowSOM": ("flowsom", flowsom_shares),
    "log-ratios": ("sklearn", log_ratios),
    "cna": ("cna", cna_abundances),
}


def auc(table: Table, labels: NDArray[np.integer], folds: list[dict[str, list[int]]]) -> float:
    model = make_pipeline(StandardScaler(), RidgeClassifierCV(table.shape[1] * np.logspace(-4, 2, 13)))
    scores = []
    for fold in folds:
        model.fit(table[fold["train"]], labels[fold["train"]])
        scores.append(roc_auc_score(labels[fold["test"]], model.decision_function(table[fold["test"]])))
    return float(np.mean(scores))


def score(folder: Path) -> dict[str, float | None]:
    design = json.loads((folder / "design.json").read_text())
    cohort = Cohort(folder, np.load(folder / "cells.npy").astype(np.float32), np.load(folder / "samples.npy"))
    return {
        name: auc(describe(cohort), np.array(design["labels"]), design["folds"]) if find_spec(package) else None
        for name, (package, describe) in PEERS.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    print(json.dumps([score(folder) for folder in parser.parse_args().folders]))


if __name__ == "__main__":
    main()
