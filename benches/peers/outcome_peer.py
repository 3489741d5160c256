"""Cross-validates a penalised Cox or ridge model on marker summaries, and prints its C-index or Spearman's correlation.

python outcome_peer.py SHEET.csv --survival time,event [--covariates age,grade]
python outcome_peer.py SHEET.csv --label age

The sheet has the columns `file` and `patient`, and the files are tables of cells. A patient is described by each
marker's mean and deviation, and by the log-ratios of the shares of any `cell_type`.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index
from numpy.typing import NDArray
from scipy.stats import spearmanr
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold, RepeatedKFold
from sklearn.preprocessing import StandardScaler

Table = NDArray[np.float64]


def summarise(files: list[Path]) -> dict[str, float]:
    cells = pd.concat(map(pd.read_csv, files))
    markers = cells.drop(columns=["x", "y", "cell_type"], errors="ignore")
    counts = cells["cell_type"].value_counts() if "cell_type" in cells else pd.Series()
    return {**markers.mean().add_prefix("mean "), **markers.std().add_prefix("sd "), **counts.add_prefix("count ")}


def summaries(sheet: pd.DataFrame, folder: Path) -> pd.DataFrame:
    files = sheet.groupby("patient")["file"]
    table = pd.DataFrame({patient: summarise([folder / file for file in own]) for patient, own in files}).T
    logs = np.log(table.filter(like="count ").fillna(0) + 0.5)
    table[logs.columns] = logs.sub(logs.mean(axis=1), axis=0)
    return table


def cox(train: Table, outcome: Table, test: Table, penalty: float) -> Table:
    table = pd.DataFrame(train).assign(time=outcome[:, 0], event=outcome[:, 1])
    return np.asarray(test @ CoxPHFitter(penalizer=penalty).fit(table, "time", "event").params_.to_numpy())


def c_index(outcome: Table, risks: Table) -> float:
    return float(concordance_index(outcome[:, 0], -risks, outcome[:, 1]))


def tuned_cox(train: Table, outcome: Table, test: Table) -> Table:
    def held_out_score(penalty: float) -> float:
        folds = KFold(3, shuffle=True, random_state=0).split(train)
        return sum(c_index(outcome[out], cox(train[rest], outcome[rest], train[out], penalty)) for rest, out in folds)

    return cox(train, outcome, test, max([10.0, 1.0, 0.1], key=held_out_score))


def fold_score(table: Table, outcome: Table, train: NDArray[np.intp], test: NDArray[np.intp]) -> float:
    scaled = StandardScaler().fit(table[train]).transform(table)
    if outcome.shape[1] == 2:
        return c_index(outcome[test], tuned_cox(scaled[train], outcome[train], scaled[test]))
    ridge = RidgeCV(np.logspace(-1, 5, 13)).fit(scaled[train], outcome[train, 0])
    return float(spearmanr(outcome[test, 0], ridge.predict(scaled[test])).statistic)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=Path)
    parser.add_argument("--survival", "--label", dest="outcome", required=True, type=lambda names: names.split(","))
    parser.add_argument("--covariates", type=lambda names: names.split(","), default=[])
    parser.add_argument("--cells", type=int, default=1, help="leave out files with fewer cells")
    parser.add_argument("--repeats", type=int, default=2)
    given = parser.parse_args()

    sheet = pd.read_csv(given.sheet).dropna(subset=given.outcome)
    sheet = sheet[[len(pd.read_csv(given.sheet.parent / file)) >= given.cells for file in sheet["file"]]]
    patients = sheet.groupby("patient").first()
    tables = {"summaries": summaries(sheet, given.sheet.parent)}
    if given.covariates:
        tables["covariates"] = pd.get_dummies(patients[given.covariates], drop_first=True)
        tables["both"] = tables["summaries"].join(tables["covariates"])
    outcome = patients[given.outcome].to_numpy(float)
    for name, table in tables.items():
        filled = table.astype(float).fillna(table.mean()).to_numpy()
        folds = RepeatedKFold(n_splits=4, n_repeats=given.repeats, random_state=0).split(filled)
        print(f"{name}\t{np.mean([fold_score(filled, outcome, *fold) for fold in folds]):.3f}")


if __name__ == "__main__":
    main()
