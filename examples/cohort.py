"""A simulated cohort in AnnData: do the cells predict the outcome, and what does a model say of a new patient?

Cases have cells on a ring where controls have a filled square, with the same means and variances.
"""

import tempfile
from pathlib import Path

import anndata
import mscat
import numpy as np
import pandas as pd

CELLS = 300
MARKERS = ["CD4", "CD8"]
rng = np.random.default_rng(0)


def simulate(label: str) -> np.ndarray:
    angles = rng.uniform(0, 2 * np.pi, CELLS)
    ring = np.sqrt(2) * np.column_stack([np.cos(angles), np.sin(angles)])
    square = rng.uniform(-np.sqrt(3), np.sqrt(3), (CELLS, 2))
    return (ring if label == "case" else square) + rng.normal(0, 0.1, (CELLS, 2))


labels = ["case", "control"] * 10
obs = pd.DataFrame({"sample": [f"s{i}" for i in range(20)], "label": labels, "data": "simulated"})
obs = obs.loc[obs.index.repeat(CELLS)].set_axis([f"cell{i}" for i in range(20 * CELLS)])
adata = anndata.AnnData(np.vstack([simulate(label) for label in labels]), obs, pd.DataFrame(index=MARKERS))

result = mscat.evaluate(adata)  # As the last line of a notebook's cell, it shows as the report.
print(result)
assert result.table.auc["combined"] > 0.95
print(result.populations)

print(mscat.tl.sample_features(adata))

with tempfile.TemporaryDirectory() as folder:
    mscat.fit(adata).save(Path(folder, "model.json"))  # `mscat predict` reads this file too.
    model = mscat.Model.load(Path(folder, "model.json"))
predictions = model.predict({"new patient": pd.DataFrame(simulate("case"), columns=MARKERS)})
print(predictions)
assert predictions.prediction["new patient"] == "case"
