"""Writes the inputs of the larger benchmarks into the current folder. All are simulated, some from real cells.

python inputs.py study DATA FILES CELLS     study.csv and FCS files of 40 markers
python inputs.py cells DATA CELLS           cells.npy, with 14 markers
python inputs.py genes SAMPLES CELLS GENES  genes.h5ad, of sparse counts
python inputs.py clustered POINTS           points.npy, in 50 dimensions
"""

import sys
from pathlib import Path

import anndata
import flowio
import numpy as np
import pandas as pd
import scipy.sparse

RANDOM = np.random.default_rng(0)
COFACTOR = 5
METALS = """In113 In115 La139 Pr141 Nd142 Nd143 Nd144 Nd145 Nd146 Sm147 Nd148 Sm149 Nd150 Eu151 Sm152 Eu153 Sm154 Gd155 Gd156
Gd157 Gd158 Tb159 Gd160 Dy161 Dy162 Dy163 Dy164 Ho165 Er166 Er167 Er168 Tm169 Er170 Yb171 Yb172 Yb173 Yb174 Lu175 Yb176
Bi209""".split()


def resampled(cells: np.ndarray, count: int, noise: float) -> np.ndarray:
    drawn = cells[RANDOM.integers(len(cells), size=count)]
    return drawn + np.float32(noise) * RANDOM.standard_normal(drawn.shape, dtype=np.float32)


def write_fcs(path: str, names: list[str], values: np.ndarray) -> None:
    keywords = {
        "$MODE": "L",
        "$DATATYPE": "F",
        "$BYTEORD": "1,2,3,4",
        "$NEXTDATA": 0,
        "$TOT": len(values),
        "$PAR": len(names),
    }
    for number, name in enumerate(names, 1):
        keywords |= {
            f"$P{number}{key}": value
            for key, value in zip("NSBER", (f"{METALS[number - 1]}Di", name, 32, "0,0", 262144), strict=True)
        }
    start = 8192
    end = start + values.nbytes - 1
    keywords |= {"$BEGINDATA": start, "$ENDDATA": end}
    text = "|" + "".join(f"{key}|{value}|" for key, value in keywords.items())
    header = f"FCS3.1    {58:8}{57 + len(text):8}{start:8}{end:8}{0:8}{0:8}{text}"
    Path(path).write_bytes(header.ljust(start).encode() + values.astype("<f4").tobytes())


def study(data: str, files: str, cells: str) -> None:
    """Each file mixes three patients' tumour cells. In every second one, 2% of the cells are brighter in two markers.

    The tumours have 35 markers. The other five are five of those, taken from other cells of the file.
    """
    tables = [
        pd.read_csv(path, dtype=np.float32) for path in sorted(Path(data, "cohorts/gbm_cytof_survival/data").iterdir())
    ]
    names = [*tables[0].columns, *(f"CD{200 + extra}" for extra in range(5))]
    for file in range(int(files)):
        mixed = np.concatenate([tables[patient] for patient in RANDOM.choice(len(tables), 3, replace=False)])
        values = resampled(np.hstack([mixed, RANDOM.permutation(mixed[:, 1::7])]), int(cells), 0.15)
        values[: file % 2 * len(values) // 50, [3, 14]] += 1.5
        write_fcs(f"simulated{file}.fcs", names, COFACTOR * np.sinh(values))
    sheet = [{"file": f"simulated{file}.fcs", "label": ["control", "case"][file % 2]} for file in range(int(files))]
    pd.DataFrame(sheet).to_csv("study.csv", index=False)


def cells(data: str, count: str) -> None:
    folder = Path(data, "cohorts/bcrxl_bodenmiller")
    markers = (folder / "markers.txt").read_text().split()[:14]
    files = [flowio.FlowData(str(path), ignore_offset_error=True) for path in sorted((folder / "data").iterdir())]
    ions = np.concatenate([file.as_array()[:, [file.pnn_labels.index(name) for name in markers]] for file in files])
    np.save("cells.npy", resampled(np.arcsinh(ions / COFACTOR).astype(np.float32), int(count), 0.15))


def genes(samples: str, cells: str, width: str) -> None:
    """Poisson counts from 12 cell types, each with 20 states, at about 2,000 counts per cell."""
    count, genes = int(cells), int(width)

    def changes(rows: int, size: float) -> np.ndarray:
        return size * RANDOM.standard_normal((rows, genes)) * (RANDOM.random((rows, genes)) < 0.1)

    rates = np.exp(2 * RANDOM.standard_normal(genes) + changes(12, 1.5).repeat(20, axis=0) + changes(240, 0.5))
    # Each state's reads are drawn from one large urn, which is much faster than drawing from its rates.
    urns = np.stack([RANDOM.choice(genes, 50_000, p=row / row.sum()) for row in rates]).astype(np.int32)
    parts = []
    for sample in range(int(samples)):
        states = RANDOM.choice(240, (count, 1), p=RANDOM.dirichlet(np.repeat([2.0, 2.0 + sample % 2], [220, 20])))
        reads = np.sort(urns[states, RANDOM.integers(50_000, size=(count, 2000), dtype=np.int32)], axis=1)
        part = scipy.sparse.csr_matrix(
            (np.ones(reads.size, np.float32), reads.ravel(), np.arange(count + 1) * 2000), (count, genes)
        )
        part.sum_duplicates()
        parts.append(part.copy())
    numbers = np.arange(int(samples)).repeat(count)
    obs = pd.DataFrame({"sample": [f"simulated{n}" for n in numbers], "label": np.array(["control", "case"])[numbers % 2]})
    var = pd.DataFrame(index=[f"gene{gene}" for gene in range(genes)])
    anndata.AnnData(scipy.sparse.vstack(parts), obs=obs.rename(index=str), var=var).write_h5ad("genes.h5ad")


def clustered(count: str) -> None:
    """Like principal components of single-cell RNA: 30 unequal clusters, each with its own axes of falling spread."""
    sizes = RANDOM.multinomial(int(count), RANDOM.dirichlet(np.ones(30)))
    spreads = np.arange(1, 51) ** -0.5
    parts = []
    for size in sizes:
        axes = np.linalg.qr(RANDOM.standard_normal((50, 50)))[0]
        parts.append((RANDOM.standard_normal((size, 50)) * spreads) @ axes + 2 * spreads * RANDOM.standard_normal(50))
    np.save("points.npy", RANDOM.permutation(np.concatenate(parts).astype(np.float32)))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
