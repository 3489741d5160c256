"""Times a library at turning a file into an array of float64, or such an array into CSV, and prints the seconds."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd


def save(values: np.ndarray, file: Path) -> None:
    """Saves the values as the usual library for that format would."""
    names = [f"marker{column}" for column in range(values.shape[1])]
    if file.suffix == ".fcs":
        import flowio

        with file.open("wb") as handle:
            flowio.create_fcs(handle, values.ravel().tolist(), names)
    elif file.suffix == ".h5ad":
        import anndata
        from scipy.sparse import csr_matrix

        singles, is_sparse = values.astype(np.float32), np.count_nonzero(values) < values.size / 4
        data = anndata.AnnData(csr_matrix(singles) if is_sparse else singles, var=pd.DataFrame(index=names))
        data.write_h5ad(file, compression="gzip" if is_sparse else None)
    else:
        pd.DataFrame(values, columns=names).to_csv(file, index=False)


def readers(library: str, file: Path) -> list[Callable[[], object]]:
    if library == "flowio":
        import flowio

        return [lambda: flowio.FlowData(file).as_array(preprocess=True)]
    if library == "anndata":
        import anndata

        def dense() -> np.ndarray:
            matrix = anndata.read_h5ad(file).X.astype(np.float64)
            return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()

        return [dense]
    if library == "pyarrow":
        import pyarrow.csv

        return [lambda: pyarrow.csv.read_csv(file).to_pandas().to_numpy(np.float64)]
    return [
        lambda: pd.read_csv(file, dtype=np.float64).to_numpy(),
        lambda: np.loadtxt(file, delimiter=",", skiprows=1),
    ]


def writers(library: str, file: Path, values: np.ndarray) -> list[Callable[[], object]]:
    frame = pd.DataFrame(values).rename(columns=str)
    if library == "pyarrow":
        import pyarrow.csv

        return [lambda: pyarrow.csv.write_csv(pyarrow.table(frame), file)]
    return [lambda: frame.to_csv(file, index=False), lambda: np.savetxt(file, values, "%.17g", ",")]


def best_seconds(call: Callable[[], object]) -> float:
    seconds: list[float] = []
    while len(seconds) < 30 and sum(seconds) < 0.5:
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["read", "write"])
    parser.add_argument("library", choices=["flowio", "anndata", "pyarrow", "pandas"], help="pandas tries NumPy too")
    parser.add_argument("file", type=Path)
    parser.add_argument("values", type=Path, help="an NPY file: what to write, or to fill a missing file with")
    given = parser.parse_args()

    if given.action == "write":
        calls = writers(given.library, given.file, np.load(given.values))
    else:
        if not given.file.exists():
            save(np.load(given.values), given.file)
        calls = readers(given.library, given.file)
    print(f"{min(map(best_seconds, calls)):.7f}")


if __name__ == "__main__":
    main()
