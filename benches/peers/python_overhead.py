"""Times each Python call beside the Rust call that it wraps, on the same simulated inputs.

cargo build --release --package mscat-python --example native_times
python benches/peers/python_overhead.py target/release/examples/native_times [CASE...]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import mscat
import numpy as np

SECONDS, ROUNDS = 0.15, 3

SHAPES: dict[str, list[tuple[int, ...]]] = {
    "moments": [(50, 3), (200, 10), (4000, 24)],
    "embed": [(50, 3), (200, 10), (3000, 24)],
    "nearest_neighbours": [(50, 3), (500, 10), (10000, 10)],
    "affinities": [(50, 3), (500, 10), (10000, 10)],
    "condense": [(500, 10), (5000, 10)],
    "eigenpairs": [(300, 3), (3000, 3)],
    "shot": [(500, 3), (5000, 3)],
    "SignalScattering": [(300, 3 + 10), (1200, 3 + 1000)],
    "Scattering1D": [(1, 4096), (64, 8192)],
    "Scattering2D": [(1, 32, 32), (500, 32, 32)],
    "ManifoldScattering": [(8, 100, 5), (16, 1000, 20)],
    "ScatteringClassifier": [(8, 100, 5), (16, 1000, 20)],
    "evaluate": [(8, 100, 5), (16, 1000, 10)],
}
ON_A_SPHERE = ("eigenpairs", "shot", "SignalScattering")


def call_for(case: str, data: np.ndarray) -> Callable[[], object]:
    if case == "SignalScattering":
        signals = np.ascontiguousarray(data[:, 3:].T)
        prepared = mscat.SignalScattering(data[:, :3], method="spectral", eigenpairs=40).fit(signals)
        return lambda: prepared.transform(signals)
    if case in ("Scattering1D", "Scattering2D"):
        network = getattr(mscat, case)().fit(data)
        return lambda: network.transform(data)
    labels = np.resize(["a", "b"], len(data))
    calls: dict[str, Callable[[], object]] = {
        "moments": lambda: mscat.moments(data),
        "embed": lambda: mscat.embed(data),
        "nearest_neighbours": lambda: mscat.nearest_neighbours(data, 10),
        "affinities": lambda: mscat.affinities(data, neighbours=15),
        "condense": lambda: mscat.condense(data, 50),
        "eigenpairs": lambda: mscat.eigenpairs(data, 40),
        "shot": lambda: mscat.shot(data, 0.3),
        "ManifoldScattering": lambda: mscat.ManifoldScattering().fit_transform(data),
        "ScatteringClassifier": lambda: mscat.ScatteringClassifier().fit(data, labels),
        "evaluate": lambda: mscat.evaluate(data, {"label": labels}),
    }
    return calls[case]


def least_time(call: Callable[[], object]) -> float:
    start, best = time.perf_counter(), np.inf
    while (begun := time.perf_counter()) - start < SECONDS:
        call()
        best = min(best, time.perf_counter() - begun)
    return best


def main(program: str, *cases: str) -> None:
    print(f"{'call':22}{'input':18}{'Rust ms':>10}{'Python ms':>11}{'ratio':>7}")
    pipe = subprocess.PIPE
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen([program], stdin=pipe, stdout=pipe, text=True) as native:
        assert native.stdin and native.stdout
        file = Path(folder, "input.npy")
        for case in cases or SHAPES:
            for shape in SHAPES[case]:
                data = np.random.default_rng(0).normal(size=shape)
                if case in ON_A_SPHERE:
                    data[:, :3] /= np.linalg.norm(data[:, :3], axis=1, keepdims=True)
                np.save(file, data)
                call, rust, python = call_for(case, data), np.inf, np.inf
                # Taking turns spreads any other load over both sides.
                for _ in range(ROUNDS):
                    print(case, file, sep="\t", file=native.stdin, flush=True)
                    rust, python = min(rust, float(native.stdout.readline())), min(python, least_time(call))
                print(f"{case:22}{shape!s:18}{1e3 * rust:10.3f}{1e3 * python:11.3f}{python / rust:7.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
