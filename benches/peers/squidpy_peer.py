"""Squidpy's neighbourhood enrichment of each image. Prints the seconds taken.

    python squidpy_peer.py CELLS.npy SCORES.npy

CELLS has one row per cell: its image, x, y and its type, with images and types counted from 0. SCORES gets one row per
image: the z-score of each pair of types, which is 0 where a type is absent. Squidpy's own defaults are used: six
neighbours and 1,000 permutations. The time leaves out its first call, which compiles.
"""

import argparse
import logging
import time

import numpy as np
import pandas as pd
import squidpy
from anndata import AnnData


def enrichment(cells: np.ndarray, types: int) -> np.ndarray:
    present = np.unique(cells[:, 3]).astype(int)
    scores = np.zeros((types, types))
    if len(present) > 1 and len(cells) > 6:
        obs = pd.DataFrame({"type": pd.Categorical(cells[:, 3].astype(int))}, np.arange(len(cells)).astype(str))
        image = AnnData(obs=obs, obsm={"spatial": np.ascontiguousarray(cells[:, 1:3])})
        squidpy.gr.spatial_neighbors(image, coord_type="generic")
        found = squidpy.gr.nhood_enrichment(image, "type", seed=0, copy=True, show_progress_bar=False)
        scores[np.ix_(present, present)] = np.nan_to_num(found[0], posinf=0, neginf=0)
    return scores.ravel()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cells", type=np.load)
    parser.add_argument("scores")
    given = parser.parse_args()
    logging.disable(logging.INFO)  # Squidpy logs to standard output.
    types = int(given.cells[:, 3].max()) + 1
    images = [given.cells[given.cells[:, 0] == image] for image in np.unique(given.cells[:, 0])]
    enrichment(images[0][:500], types)

    start = time.perf_counter()
    np.save(given.scores, [enrichment(image, types) for image in images])
    print(f"{time.perf_counter() - start:.3f}")


if __name__ == "__main__":
    main()
