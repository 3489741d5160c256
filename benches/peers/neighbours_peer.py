"""Times exact nearest neighbours, and prints the seconds of the faster of a k-d tree and brute force.

python neighbours_peer.py POINTS.npy COUNT
"""

import argparse
import timeit

import numpy as np
from pykdtree.kdtree import KDTree
from sklearn.neighbors import NearestNeighbors

# pykdtree takes no more columns than this.
MOST_TREE_COLUMNS = 127
# With fewer, brute force is many times slower than the tree.
LEAST_BRUTE_COLUMNS = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("points", type=np.load)
    parser.add_argument("count", type=int)
    given = parser.parse_args()
    points, count = given.points.astype(np.float32), given.count
    searches = []
    if points.shape[1] <= MOST_TREE_COLUMNS:
        searches.append(lambda: KDTree(points).query(points, count + 1))
    if points.shape[1] >= LEAST_BRUTE_COLUMNS:
        searches.append(lambda: NearestNeighbors(n_neighbors=count, algorithm="brute").fit(points).kneighbors())
    print(f"{min(timeit.timeit(search, number=1) for search in searches):.6f}")


if __name__ == "__main__":
    main()
