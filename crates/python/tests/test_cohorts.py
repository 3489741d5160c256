"""Cohorts from sheets, lists and AnnData, against the command."""

import html
import json
import pickle
import re
import tempfile
from dataclasses import fields
from pathlib import Path
from typing import Any

import anndata
import mscat
import numpy as np
import pandas as pd
import polars
import pytest
from conftest import MARKERS, Command, read_csv
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import wavfile


@pytest.fixture
def adata(clouds: list[pd.DataFrame], obs: pd.DataFrame) -> anndata.AnnData:
    cells = obs.assign(age=np.arange(16) + 0.5, treated=np.arange(16) < 8).loc[obs.index.repeat(list(map(len, clouds)))]
    cells = cells.reset_index().assign(kind=pd.array(np.resize([1, 2, None], len(cells)), "Int64"))
    return anndata.AnnData(np.vstack(clouds), cells.set_axis(cells.index.astype(str)), pd.DataFrame(index=MARKERS))


@pytest.mark.filterwarnings("ignore:.*log-l1")
@pytest.mark.parametrize(
    ("settings", "options"),
    [
        ({}, []),
        ({"preset": "paper"}, ["--preset=paper"]),
        ({"condense": 30, "gates": "CD3<2"}, ["--condense=30", "--gate=CD3<2"]),
        (
            {"cells": "all", "markers": ["CD8", "CD4"], "preprocess": "arcsinh:5", "method": "spectral"},
            ["--cells=all", "--markers=CD8,CD4", "--transform=arcsinh:5", "--method=spectral"],
        ),
    ],
)
def test_every_way_in_gives_the_commands_features(
    settings: dict[str, Any], options: list[str], sheet: Path, clouds: Any, adata: Any, command: Command, tmp_path: Path
) -> None:
    command("features", "--cohort", sheet, "-o", tmp_path / "out.csv", *options)
    expected = read_csv(tmp_path / "out.csv")
    pd.testing.assert_frame_equal(mscat.features(sheet, **settings), expected, check_exact=True, check_dtype=False)
    assert_array_equal(mscat.ManifoldScattering(**settings).fit_transform(clouds, ["narrow", "wide"] * 8), expected)
    assert_array_equal(mscat.tl.sample_features(adata, **settings).X, expected)


def test_a_cohort_may_be_recordings(command: Command, tmp_path: Path) -> None:
    files = [tmp_path / f"{length}.wav" for length in (900, 1000)]
    for file in files:
        wavfile.write(file, 8000, np.random.default_rng(0).normal(size=int(file.stem)).astype(np.float32))
    pd.DataFrame({"file": files}).to_csv(tmp_path / "samples.csv", index=False)
    command("features", "--cohort", tmp_path, "-o", tmp_path / "out.npy", "--quality=4", "--segments=2")
    assert_array_equal(mscat.features(files, quality=4, segments=2), np.load(tmp_path / "out.npy"))
    with pytest.raises(FileNotFoundError):
        mscat.ManifoldScattering().fit(files).transform([tmp_path / "absent.wav"])


def test_an_evaluation_is_the_commands(sheet: Path, clouds: Any, obs: Any, command: Command, tmp_path: Path) -> None:
    printed = command("evaluate", sheet, "--json", tmp_path / "out.json", "--report", tmp_path / "out.html")
    result = mscat.evaluate(sheet)
    # Each front end spells a gate its own way.
    assert re.sub("gates=.*", "", repr(result)) == re.sub("--gate .*", "", printed) and result.verdict in printed
    expected = json.loads((tmp_path / "out.json").read_text())
    assert result.findings | {"command": None} == expected | {"command": None}
    # So it does the call that was made.
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert re.sub("<code>.*?</code>", "", result.report) == re.sub("<code>.*?</code>", "", page)
    assert html.escape(result.report) in result._repr_html_()
    assert_array_equal(result.scores.idxmax(axis=1), obs.label[:8])
    assert mscat.evaluate(dict(zip(obs.index, clouds)), obs[::-1]).table.equals(result.table)


def test_models_pass_both_ways(sheet: Path, clouds: Any, obs: Any, adata: Any, command: Command, tmp_path: Path) -> None:
    command("fit", sheet, "-o", tmp_path / "theirs")
    mscat.fit(adata).save(tmp_path / "ours")
    mscat.ScatteringClassifier().fit(clouds, obs.label, obs.patient).save(tmp_path / "classifier")
    model = pickle.loads(pickle.dumps(mscat.Model.load(tmp_path / "theirs")))
    expected = model.predict(clouds, obs)
    assert_array_equal(expected.prediction, obs.label)
    for name in ("theirs", "ours", "classifier"):
        command("predict", tmp_path / name, "--cohort", sheet, "-o", tmp_path / "out.csv")
        assert_array_equal(read_csv(tmp_path / "out.csv").p_wide, expected.p_wide)
    odd = model.predict({"far": clouds[0] + 1000}).loc["far"]
    assert pd.isna(odd.prediction) and "training range" in odd.caution


def test_a_model_filters_new_cells_as_it_did_its_own(adata: Any, clouds: Any) -> None:
    model = mscat.fit(adata, where="patient!=p0,p1")
    some = adata[adata.obs.patient != "p0"]
    with pytest.warns(UserWarning, match="patient!=p0,p1"):
        assert len(model.predict(some)) == 12
    assert [len(model.predict(some, unfiltered=True)), len(model.predict(clouds))] == [14, 16]
    assert list(model.predict(some, where="patient=p1").index) == ["s1", "s9"]


def test_sample_features_keep_what_describes_a_sample(adata: Any, clouds: Any) -> None:
    before = adata.obs.copy()
    samples = mscat.tl.sample_features(adata, where="age<10")
    assert set(samples.obs) == {"sample", "label", "patient", "age", "treated", "n_cells"}
    assert samples.obs.loc["s3", ["age", "treated", "n_cells"]].tolist() == [3.5, True, len(clouds[3])]
    assert samples.n_obs == 10 and samples.var.loc["CD4|j=0.3|q=2"].tolist() == ["CD4", "0.3", 2]
    assert adata.obs.equals(before)


def test_any_matrix_of_anndata_serves(adata: Any, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    # Nothing passes through a file.
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    expected = mscat.features(adata)
    adata.layers["sparse"], adata.obsm["X_pca"], adata.raw = sparse.csr_matrix(adata.X), adata.X.copy(), adata.copy()
    adata.write_h5ad(tmp_path / "cells.h5ad")
    assert_array_equal(mscat.features(anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")), expected)
    adata.X = np.zeros(adata.shape)
    for choice in ({"layer": "sparse"}, {"layer": "raw"}, {"obsm": "X_pca"}, {"use_rep": "X_pca"}):
        assert_array_equal(mscat.features(adata[:], **choice), expected)
    with pytest.raises(ValueError, match="no 'counts' in layers"):
        mscat.features(adata, layer="counts")


def test_cells_are_embedded_on_the_users_graph(adata: Any, tmp_path: Path) -> None:
    adata = adata[:200].copy()
    graph = adata.obsp["connectivities"] = sparse.csr_matrix(mscat.affinities(adata.X, neighbours=10), dtype=np.float32)
    assert mscat.tl.embed(adata, adjacency="connectivities", markers=["CD8"], scales=3) is None
    assert_array_equal(adata.obsm["X_scattering"], mscat.embed(signals=adata.X[:, 2], adjacency=graph, scales=3))
    adata.write_h5ad(tmp_path / "cells.h5ad")
    assert anndata.read_h5ad(tmp_path / "cells.h5ad").uns["X_scattering"]["names"][1] == "CD8|j=0"


def test_obs_may_have_any_names_and_scanpys_keywords_serve(adata: Any) -> None:
    expected = mscat.evaluate(adata).table
    adata.obs = adata.obs.rename(columns={"sample": "tube/well", "label": "CD4/CD8 ratio"})
    assert mscat.evaluate(adata, sample_key="tube/well", label="CD4/CD8 ratio", use_rep="X").table.equals(expected)
    with pytest.raises(ValueError, match="either `sample_key` or `sample`"):
        mscat.features(adata, sample="tube/well", sample_key="tube/well")


@pytest.mark.parametrize("missing", [pd.NA, None, np.nan, "<NA>"])
def test_a_missing_label_is_no_class(missing: Any, clouds: Any, obs: Any, adata: Any) -> None:
    labels = pd.Series([missing] * 4 + list(obs.label[4:]), dtype=object)
    adata.obs["label"] = adata.obs["sample"].map(dict(zip(obs.index, labels)))
    with pytest.raises(ValueError, match="missing"):
        mscat.evaluate(adata)
    for form in (labels, labels.astype("string"), list(labels)):
        with pytest.raises(ValueError, match="missing"):
            mscat.evaluate(clouds, form)
        with pytest.raises(ValueError, match="missing"):
            mscat.ScatteringClassifier().fit(clouds, form)
    with pytest.raises(ValueError, match="missing"):
        mscat.ScatteringClassifier().fit(clouds, obs.label, groups=labels)


@pytest.mark.parametrize("dtype", ["Float64", object])
def test_a_cell_with_pandas_na_is_left_out(dtype: Any, clouds: Any) -> None:
    holed = clouds[-1].astype(dtype)
    holed.iloc[0, 1] = pd.NA
    with pytest.warns(UserWarning, match="Left out"):
        rows = mscat.features([*clouds[:-1], holed])
    assert rows.equals(mscat.features([*clouds[:-1], clouds[-1][1:]]))


def test_polars_frames_keep_their_names(clouds: Any, obs: Any) -> None:
    frames = [polars.DataFrame(cloud.to_dict("list")) for cloud in clouds]
    frames[3] = frames[3].select(MARKERS[::-1])
    assert mscat.features(frames).equals(mscat.features(clouds))
    assert mscat.Cloud(frames[0]).columns == MARKERS
    sheet = polars.DataFrame(obs.to_dict("list"))
    assert mscat.evaluate(frames, sheet, order=1).table.equals(mscat.evaluate(clouds, obs, order=1).table)
    with pytest.raises(ValueError, match="put it in a list"):
        mscat.features(frames[0])


def test_every_option_of_the_command_is_a_keyword(command: Command) -> None:
    flags = set(re.findall(r"^ +--([a-z-]+)", command("evaluate", "-h"), re.MULTILINE))
    renamed = {"transform": "preprocess", "gate": "gates", "batch": "batches", "square-root": "wavelets"}
    options = {renamed.get(flag, flag.replace("-", "_")) for flag in flags - {"json", "report", "export", "threads"}}
    assert options == {field.name for field in fields(mscat.CohortSettings)} - {"sample_key", "use_rep"}


def test_messages_name_keywords_and_no_flags(clouds: Any, obs: Any) -> None:
    mistakes: list[dict[str, Any]] = [
        {"label": "outcome"},
        {"preprocess": "cube"},
        {"where": "patient=p99"},
        {"cell_type": "kind"},
    ]
    for settings in mistakes:
        with pytest.raises(ValueError, match=next(iter(settings))) as raised:
            mscat.evaluate(clouds, obs, **settings)
        assert "--" not in str(raised.value)
