"""Times one of scikit-learn's models, standardisation included, and prints the best of its seconds.

python sklearn_peer.py ridge|pca|tree FEATURES.npy LABELS.npy
"""

import argparse
import timeit

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

MODELS = {"ridge": RidgeClassifierCV(np.logspace(-1, 6, 8)), "pca": PCA(10), "tree": DecisionTreeClassifier()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("features", type=np.load)
    parser.add_argument("labels", type=np.load)
    given = parser.parse_args()
    pipeline = make_pipeline(StandardScaler(), MODELS[given.model])
    print(f"{min(timeit.repeat(lambda: pipeline.fit(given.features, given.labels), number=1, repeat=3)):.6f}")


if __name__ == "__main__":
    main()
