"""FlowSOM and a logistic model on a study's FCS files. Prints the seconds taken, and the AUC.

python flowsom_peer.py SHEET.csv

It is the leanest use of the package: one map for all folds, trained on a few cells of each file, and no report.
"""

import sys
import time

import flowsom
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

TRAINING_CELLS = 5000
NODES = 100


def read(file: str) -> np.ndarray:
    return np.arcsinh(flowsom.io.read_FCS(file).X / 5)


def fitted(cells: np.ndarray) -> flowsom.models.FlowSOMEstimator:
    model = flowsom.models.FlowSOMEstimator(n_clusters=12, seed=0)
    model.fit(cells)
    return model


def main() -> None:
    sheet = pd.read_csv(sys.argv[1])
    # Numba compiles on the first call.
    few = read(sheet.file[0])[:500].copy()
    fitted(few).cluster_model.predict(few)

    start, random = time.perf_counter(), np.random.default_rng(0)
    model = fitted(np.concatenate([random.choice(read(file), TRAINING_CELLS) for file in sheet.file]))
    counts = np.array(
        [np.bincount(model.cluster_model.predict(read(file)).astype(int), minlength=NODES) for file in sheet.file]
    )
    shares = np.log(counts / counts.sum(axis=1, keepdims=True) + 1e-4)
    folds = RepeatedStratifiedKFold(n_splits=4, n_repeats=5, random_state=0)
    scores = cross_val_score(
        make_pipeline(StandardScaler(), LogisticRegression()), shares, sheet.label, cv=folds, scoring="roc_auc"
    )
    print(f"{time.perf_counter() - start:.3f} {scores.mean():.3f}")


if __name__ == "__main__":
    main()
