"""`mscat fit` and `mscat validate` against aeon's MiniRocket, on each pair of *_TRAIN.ts and *_TEST.ts files in a folder.

    python minirocket_peer.py FOLDER --mscat target/release/mscat

mscat's time is that of two whole processes, which read the files, calibrate probabilities, save the model and test it
against shuffled labels. MiniRocket's is that of `fit` and `predict` alone, once Numba has compiled them. Needs aeon.
"""

import argparse
import gzip
import json
import os
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier
from aeon.datasets import load_from_ts_file
from threadpoolctl import threadpool_limits


def fastest(run: Callable[[], object], repeats: int) -> float:
    return min(timeit.repeat(run, number=1, repeat=repeats))


def ours(files: list[Path], folder: Path, args: argparse.Namespace) -> tuple[float, float]:
    model, results = folder / "model.json", folder / "results.json"
    steps: list[list[Any]] = [["fit", files[0], "-o", model], ["validate", model, files[1], "--json", results]]

    def run() -> None:
        for step in steps:
            subprocess.run([args.mscat, *step, f"--threads={args.threads}"], check=True, capture_output=True)

    return fastest(run, args.repeats), json.loads(results.read_text())["rows"][0]["accuracy"]


def theirs(files: list[Path], folder: Path, args: argparse.Namespace) -> tuple[float, float]:
    splits = []
    for file in files:
        (folder / "split.ts").write_bytes(gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes())
        splits.append(load_from_ts_file(str(folder / "split.ts")))
    # MiniRocket needs one length, so shorter series are padded with zeros.
    longest = max(series.shape[1] for X, _ in splits for series in X)
    train, test = (np.array([np.pad(x, [(0, 0), (0, longest - x.shape[1])]) for x in X]) for X, _ in splits)

    def run() -> Any:
        return MiniRocketClassifier(random_state=0, n_jobs=args.threads).fit(train, splits[0][1]).predict(test)

    with threadpool_limits(args.threads):
        accuracy = np.mean(run() == splits[1][1])
        return fastest(run, args.repeats), accuracy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mscat", default="mscat", help="the command")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    print("| set | mscat | MiniRocket | mscat's time | MiniRocket's time | ratio |\n|---|---|---|---|---|---|")
    for train in sorted(args.folder.glob("*_TRAIN.ts*")):
        files = [train, train.with_name(train.name.replace("_TRAIN", "_TEST"))]
        with tempfile.TemporaryDirectory() as folder:
            (time, accuracy), (peer_time, peer_accuracy) = (side(files, Path(folder), args) for side in (ours, theirs))
        times = f"{1e3 * time:.0f} ms | {1e3 * peer_time:.0f} ms | {peer_time / time:.1f}x"
        print(f"| {train.name.split('_TRAIN')[0]} | {accuracy:.1%} | {peer_accuracy:.1%} | {times} |", flush=True)


if __name__ == "__main__":
    main()
