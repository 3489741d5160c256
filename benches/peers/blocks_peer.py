"""The baseline on each block of a cohort. Prints the seconds taken.

python blocks_peer.py BLOCKS.npy [--order 3]
"""

import argparse
import time

import numpy as np
from baseline import markov_wavelets, scatter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("blocks", type=np.load, help="indexed by block, cell and marker")
    parser.add_argument("--order", type=int, default=2)
    given = parser.parse_args()
    start = time.perf_counter()
    for cells in given.blocks:
        scatter(markov_wavelets(cells, 3, 8), np.ascontiguousarray(cells.T, dtype=np.float32), 8, given.order, 4)
    print(f"{time.perf_counter() - start:.6f}")


if __name__ == "__main__":
    main()
