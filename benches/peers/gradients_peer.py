"""The forward and backward pass of `mscat.torch` against those of Kymatio's PyTorch back end, on a CPU.

    python gradients_peer.py --threads 1

Needs torch, kymatio 0.3.0 and scipy below 1.17.
"""

import argparse
import os
import timeit
from functools import partial
from typing import Any

import kymatio.torch
import mscat.torch
import torch

JOBS: list[tuple[str, int, dict[str, Any]]] = [
    ("Scattering1D", 32, {"J": 8, "shape": (8192,), "Q": 12}),
    ("Scattering2D", 128, {"J": 2, "shape": (32, 32)}),
    ("Scattering2D", 8, {"J": 4, "shape": (128, 128)}),
]


def gradient(network: Any, batch: torch.Tensor) -> torch.Tensor:
    return torch.autograd.grad(network(batch).square().sum(), batch)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    mscat.set_threads(args.threads)

    print("| batch | mscat | Kymatio | ratio | gradients differ by |\n|---|---|---|---|---|")
    for name, items, settings in JOBS:
        batch = torch.randn(items, *settings["shape"], generator=torch.Generator().manual_seed(0), requires_grad=True)
        runs = [partial(gradient, getattr(library, name)(**settings), batch) for library in (mscat.torch, kymatio.torch)]
        found, expected = (run() for run in runs)
        ours, theirs = (min(timeit.repeat(run, number=1, repeat=args.repeats)) for run in runs)
        times = f"{1e3 * ours:.1f} ms | {1e3 * theirs:.0f} ms | {theirs / ours:.1f}x"
        print(f"| {items} of {settings} | {times} | {(found - expected).norm() / expected.norm():.0e} |", flush=True)


if __name__ == "__main__":
    main()
