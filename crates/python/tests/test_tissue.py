"""Tissue in AnnData."""

import mscat
import numpy as np
import pandas as pd
from anndata import AnnData, concat

GRID = np.array([[cell % 20, cell // 20] for cell in range(400)], dtype=float)


def image(index: int) -> AnnData:
    """Two types in equal numbers, which lie in stripes in every other image."""
    rng = np.random.default_rng(index)
    types = np.where(GRID[:, 0] // 5 % 2 == 0, "tumour", "T cell")
    columns = {"sample": f"s{index}", "label": ["control", "case"][index % 2]}
    obs = pd.DataFrame(columns | {"cell_type": types if index % 2 else rng.permutation(types)})
    obs.index = pd.Index([f"{index}-{cell}" for cell in range(400)])
    return AnnData(rng.normal(size=(400, 2)), obs, pd.DataFrame(index=["CD3", "CD4"]), obsm={"spatial": GRID})


def test_arrangement_is_found_and_cells_get_niches() -> None:
    adata = concat([image(index) for index in range(16)])
    result = mscat.tl.evaluate(adata, repeats=2, permutations=99, order=1)
    assert next(row["auc"] for row in result.findings["rows"] if row["name"] == "spatial") == 1
    clearest = result.arrangements.reset_index().iloc[0]
    assert {clearest["first"], clearest["second"]} <= {"tumour", "T cell"} and clearest["p_value"] < 0.05
    assert adata.obs["mscat_niche"].notna().all()


def test_neighbourhoods_are_the_shares_around_each_cell() -> None:
    adata = image(1)
    mscat.tl.neighbourhoods(adata)
    shares = adata.obsm["X_neighbourhoods"][:, adata.uns["X_neighbourhoods"]["names"].index("tumour|r=1.00")]
    weights = np.clip((4 - ((GRID[:, None] - GRID) ** 2).sum(axis=2)) / 3, 0, 1)
    np.testing.assert_allclose(shares, weights @ (adata.obs.cell_type == "tumour") / weights.sum(axis=1), atol=1e-5)
    assert adata.obs["niche"].iloc[202] != adata.obs["niche"].iloc[207]
