"""Times pynndescent at the least effort that finds 99% of the true neighbours. Prints the seconds, and the recall.

python pynndescent_peer.py POINTS.npy COUNT
"""

import sys
import time

import numpy as np
from pynndescent import NNDescent
from sklearn.neighbors import NearestNeighbors

RECALL = 0.99


def main() -> None:
    points, count = np.load(sys.argv[1]).astype(np.float32), int(sys.argv[2])
    sample = np.arange(0, len(points), len(points) // 500)
    truth = NearestNeighbors(n_neighbors=count + 1, algorithm="brute").fit(points).kneighbors(points[sample])[1][:, 1:]
    # Numba compiles on the first call.
    NNDescent(points[:2000], n_neighbors=count + 1)
    # Longer lists are its way to a higher recall. Only the last attempt is timed.
    for length in range(2 * count, 20 * count, 10):
        start = time.perf_counter()
        found = NNDescent(points, n_neighbors=length, random_state=0).neighbor_graph[0]
        seconds = time.perf_counter() - start
        recall = np.mean([np.isin(true, own) for true, own in zip(truth, found[sample], strict=True)])
        if recall >= RECALL:
            break
    print(f"{seconds:.3f} {recall:.4f} {length}")


if __name__ == "__main__":
    main()
