"""Outcomes, covariates, populations and validation, on cohorts in which one population grows with a hidden dose."""

import json
from pathlib import Path
from typing import Any

import anndata
import mscat
import numpy as np
import pandas as pd
import pytest
from conftest import Command, read_csv
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.model_selection import KFold, cross_val_score

MARKERS = ["CD3", "CD4", "CD20"]
CELLS = 200
DOSE = np.arange(24) * 7 % 24
QUICK: dict[str, Any] = {"scales": 3, "order": 1, "repeats": 2}
OBS = pd.DataFrame(
    {
        "label": np.where(DOSE < 12, "control", "case"),
        "grade": 1 + DOSE // 8,
        "level": DOSE + 0.5,
        "months": 60.5 - 2 * DOSE,
        "died": DOSE % 4 != 1,
        "shoe": np.random.default_rng(0).normal(40, size=24),
        "data": "simulated",
    },
    pd.Index([f"s{i}" for i in range(24)], name="sample"),
)


def simulate(seed: int) -> dict[str, pd.DataFrame]:
    rng, samples = np.random.default_rng(seed), {}
    for name, dose in zip(OBS.index, DOSE):
        is_member = rng.permutation(CELLS) < 10 + 3 * dose
        cells = pd.DataFrame(rng.normal(size=(CELLS, 3)) + np.outer(is_member, [0, 0, 12]), columns=MARKERS)
        samples[name] = cells.assign(lineage=np.where(is_member, "B", "T"))
    return samples


FIRST, SECOND = simulate(1), simulate(2)


@pytest.fixture
def adata() -> anndata.AnnData:
    """The first cohort, with its cells shuffled."""
    cells = pd.concat(FIRST, names=["sample"]).reset_index("sample").join(OBS, on="sample").sample(frac=1, random_state=0)
    cells.index = pd.Index([f"cell{i}" for i in range(len(cells))])
    return anndata.AnnData(cells[MARKERS], cells.drop(columns=MARKERS))


@pytest.mark.parametrize(
    ("outcome", "metric", "rising"),
    [
        ({"positive": "case"}, "auc", "p_case"),
        ({"label": "grade", "levels": [1, 2, 3]}, "spearman", "p_3"),
        ({"label": "level", "outcome": "number", "covariates": ["shoe"]}, "spearman", "prediction"),
        ({"survival": ("months", "died")}, "c_index", "prediction"),
    ],
)
def test_every_outcome_is_evaluated_predicted_and_validated(outcome: dict[str, Any], metric: str, rising: str) -> None:
    model = mscat.fit(FIRST, OBS, **outcome, **QUICK)
    for result in (mscat.evaluate(FIRST, OBS, **outcome, **QUICK), model.validate(SECOND, OBS)):
        first = result.table.iloc[0]
        assert first.metric == metric and first.score > 0.85 and first.p_value < 0.05
        assert list(result.scores.index) == list(OBS.index)
    predictions = model.predict(SECOND, OBS[["shoe"]])
    assert stats.spearmanr(predictions[rising], DOSE).statistic > 0.85
    assert not predictions.trained_on.any() and model.predict(FIRST, OBS[["shoe"]]).trained_on.all()


def test_cells_get_their_scores_and_populations_in_obs(adata: Any, tmp_path: Path) -> None:
    result = mscat.tl.evaluate(adata, gates="CD4<1.5", cell_type="none", export=tmp_path, **QUICK)
    name = result.populations.query("direction == 'higher'").index[0]
    assert "CD20+" in name and (tmp_path / "cells/s3.csv").exists()
    is_kept = adata.X[:, 1] < 1.5
    assert_array_equal(adata.obs.mscat_score.notna(), is_kept)
    is_found, is_member = (adata.obs.mscat_population == name)[is_kept], (adata.obs.lineage == "B")[is_kept]
    assert is_member[is_found].mean() > 0.9 and is_found[is_member].mean() > 0.8
    assert_allclose(result.frequencies[name], is_found.groupby(adata.obs["sample"]).mean()[result.frequencies.index])
    exported = pd.read_csv(tmp_path / "cells/s3.csv", skip_blank_lines=False)
    assert_allclose(exported.score, adata.obs.mscat_score[adata.obs["sample"] == "s3"], atol=1e-4)
    adata.write_h5ad(tmp_path / "cells.h5ad")
    # The new columns must not change a later result.
    assert mscat.evaluate(adata, gates="CD4<1.5", cell_type="none", **QUICK).table.equals(result.table)


def test_cell_types_come_from_frames_and_obs(adata: Any) -> None:
    for result in (
        mscat.evaluate(FIRST, OBS, cell_type="lineage", **QUICK),
        mscat.evaluate(adata, cell_type="lineage", **QUICK),
    ):
        assert result.table.auc["cell_types"] > 0.95 and {"B", "T"} <= set(result.cell_types.index)
    some = mscat.tl.sample_features(adata, where="lineage=B", cells=10, **QUICK)
    assert_array_equal(some.obs.n_cells[OBS.index], 10 + 3 * DOSE)


@pytest.mark.parametrize("has_positions", [False, True])
def test_anndata_without_a_matrix_is_a_table_of_types(adata: Any, has_positions: bool, tmp_path: Path) -> None:
    table = adata.obs[["sample", "label", "lineage"]].copy()
    types = anndata.AnnData(obs=table.copy())
    if has_positions:
        types.obsm["spatial"] = table[["x", "y"]] = np.random.default_rng(0).integers(0, 500, (adata.n_obs, 2)) / 2
    table.to_csv(tmp_path / "cells.csv", index=False)
    types.write_h5ad(tmp_path / "cells.h5ad")
    expected = mscat.evaluate(tmp_path / "cells.csv", cell_type="lineage", **QUICK).table
    assert expected.auc["cell_types"] > 0.95 and ("spatial" in expected.index) == has_positions
    for cohort in (types, tmp_path / "cells.h5ad"):
        pd.testing.assert_frame_equal(mscat.evaluate(cohort, cell_type="lineage", **QUICK).table, expected)

    # A matrix elsewhere may be what was meant.
    types.obsm["X_pca"] = np.ones((adata.n_obs, 2))
    types.write_h5ad(tmp_path / "cells.h5ad")
    for cohort in (types, tmp_path / "cells.h5ad"):
        with pytest.raises(ValueError, match='no X|"X" is missing'):
            mscat.evaluate(cohort, cell_type="lineage", **QUICK)


def test_a_model_of_one_cell_type_keeps_to_it_in_listed_samples() -> None:
    model = mscat.fit(FIRST, OBS, where="lineage=T", **QUICK)
    assert_array_equal(model.predict(SECOND).points, CELLS - 10 - 3 * DOSE)
    assert (model.predict(SECOND, unfiltered=True).points == CELLS).all()


def test_anndata_in_memory_is_read_as_its_file_is(adata: Any, command: Command, tmp_path: Path) -> None:
    adata.X = sparse.csc_matrix(adata.X.astype(np.float32))
    adata.var = pd.DataFrame({"feature_name": MARKERS}, ["ENSG1", "ENSG2", "ENSG3"])
    adata.obsm["spatial"] = np.random.default_rng(0).uniform(0, 500, (adata.n_obs, 2))
    adata.obs = adata.obs[["sample", "lineage"]]
    adata.write_h5ad(tmp_path / "cells.h5ad")
    OBS[["label", "data"]].to_csv(sheet := tmp_path / "labels.csv")
    options = [f"--{name}={value}" for name, value in QUICK.items()]
    command("evaluate", tmp_path / "cells.h5ad", "--sheet", sheet, "--json", tmp_path / "out.json", *options)
    expected, result = json.loads((tmp_path / "out.json").read_text()), mscat.evaluate(adata, sheet=sheet, **QUICK)
    assert [result.findings[part] == expected[part] for part in ("rows", "populations", "markers")] == [True] * 3
    assert mscat.inspect(adata).columns.equals(mscat.inspect(tmp_path / "cells.h5ad").columns)


def test_predictions_are_the_commands_table(adata: Any, command: Command, tmp_path: Path) -> None:
    adata.write_h5ad(tmp_path / "cells.h5ad")
    model = mscat.fit(adata, label="level", **QUICK)
    model.save(tmp_path / "model.json")
    command("predict", tmp_path / "model.json", "--cohort", tmp_path / "cells.h5ad", "-o", tmp_path / "out.csv")
    expected, table = read_csv(tmp_path / "out.csv"), model.predict(adata)
    assert list(table) == list(expected) and f"frequency_{model.populations[0]}" in table
    pd.testing.assert_frame_equal(table.drop(columns="caution"), expected.drop(columns="caution"))


def test_inspection_needs_no_label() -> None:
    found = mscat.inspect(FIRST, cell_type="lineage")
    assert found.columns.role.to_dict() == {"CD3": "marker", "CD4": "marker", "CD20": "marker", "lineage": "cell type"}
    assert (found.samples.cells == CELLS).all() and "CD20" in repr(found)


def test_numbers_and_survival_have_estimators() -> None:
    first, second = list(FIRST.values()), list(SECOND.values())
    folds = KFold(3, shuffle=True, random_state=0)
    assert cross_val_score(mscat.ScatteringRegressor(**QUICK), first, OBS.level, cv=folds).mean() > 0.8

    survival = OBS[["died", "months"]].to_records(index=False)
    estimator = mscat.ScatteringSurvival(**QUICK).fit(first, survival)
    risks = estimator.predict(second)
    is_comparable = survival.died[:, None] & (survival.months[:, None] < survival.months)
    expected = (risks[:, None] > risks)[is_comparable].mean()
    assert estimator.score(second, survival) == pytest.approx(expected) and expected > 0.85


def test_a_model_of_two_tubes_names_the_markers_of_both() -> None:
    rng, panels = np.random.default_rng(0), [MARKERS, ["CD8", "CD14", "CD56"]]
    tubes = [pd.DataFrame(rng.normal(size=(CELLS, 3)), columns=panel) for _ in range(8) for panel in panels]
    obs = pd.DataFrame({"patient": np.repeat(list("abcdefgh"), 2), "label": np.repeat(["control", "case"], 8)})
    settings = mscat.fit(tubes, obs, scales=3, order=1).settings
    assert "CD20" in settings["markers"] and "CD56" in settings["markers"]
    assert settings["compensation"] == "none"
