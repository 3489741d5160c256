"""Tools for AnnData with one row per cell. `mscat.inspect`, `mscat.fit` and a `Model` take one too."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
from anndata import AnnData

from . import _layers, _mscat
from ._cells import of_anndata
from ._cohort import KEY_ADDED, as_niches, evaluated
from ._inputs import FilePath, prepared, warn
from ._results import Evaluation, from_table
from ._settings import PreparationSettings, cohort_keywords, keywords

__all__ = ["embed", "evaluate", "neighbourhoods", "sample_features"]


def evaluate(
    adata: AnnData, *, key_added: str | None = KEY_ADDED, export: FilePath | None = None, **settings: Any
) -> Evaluation:
    """`mscat.evaluate`, which also puts each cell's score and population into `obs`.

    Parameters
    ----------
    key_added
        The columns are `KEY_score`, `KEY_population` and, for tissue, `KEY_niche`; None writes none. A positive score
        marks a cell whose surroundings are more frequent in the positive class, or as the outcome or the risk rises.
    export, **settings
        As for `mscat.evaluate`.
    """
    return evaluated(adata, None, settings, export, key_added)


def sample_features(adata: AnnData, **settings: Any) -> AnnData:
    """An AnnData with one row per sample and one column per scattering moment.

    Its `obs` holds `n_cells` and the columns that are constant within each sample, its `var` each moment's `signal`,
    `path` and `power`, and `uns["mscat"]` the settings. The keywords are those of `CohortSettings`, such as `sample`,
    `layer` and `obsm`.
    """
    study = _mscat.Study(partial(of_anndata, adata), cohort_keywords(settings))
    (featuriser, rows, (moments, sizes)), warnings = study.features()
    warn(warnings)
    obs = pd.DataFrame([annotations for _, _, annotations in rows], [name for name, _, _ in rows])
    kinds = {str(name): dtype.kind for name, dtype in adata.obs.dtypes.items()}
    obs = obs.assign(**{name: _typed(text, kinds.get(str(name), "O")) for name, text in obs.items()}).assign(n_cells=sizes)
    var = pd.DataFrame(featuriser.parts(), featuriser.names(), ["signal", "path", "power"])
    var = var.astype({"signal": "category", "path": "category"})
    return AnnData(moments, obs, var, uns={"mscat": dict(featuriser.settings())})


def _typed(text: pd.Series, kind: str) -> pd.Series:
    if kind in "iuf":
        return pd.to_numeric(text, errors="coerce")
    text = text.mask(text == "")
    return text.str.lower() == "true" if kind == "b" and text.notna().all() else text.astype("category")


def embed(
    adata: AnnData,
    *,
    layer: str | None = None,
    obsm: str | None = None,
    use_rep: str | None = None,
    markers: Sequence[str] | None = None,
    adjacency: str | None = None,
    low_pass: bool = False,
    key_added: str = "X_scattering",
    copy: bool = False,
    **settings: Any,
) -> AnnData | None:
    """Puts each cell's scattering embedding into `obsm[key_added]`, and its columns' names into `uns[key_added]`.

    All the cells are one cloud, whose geometry is their markers. For their places in a tissue, see `neighbourhoods`.

    Parameters
    ----------
    layer, obsm, use_rep
        A layer (or `raw`), or an entry of `obsm` such as `X_pca`, in place of `X`. `use_rep` is Scanpy's name for `obsm`.
    markers
        The columns to use; all.
    adjacency
        An entry of `obsp` to walk on, such as Scanpy's `connectivities`.
    low_pass
        Smooth every column.
    copy
        Return a copy, and leave `adata` as it is.
    **settings
        Those of `DiffusionSettings`.
    """
    cloud = prepared(partial(of_anndata, adata), {"layer": layer, "obsm": obsm, "use_rep": use_rep, "markers": markers})
    if adjacency is not None and adjacency not in adata.obsp:
        raise ValueError(f"the AnnData has no {adjacency!r} in obsp; it has {list(adata.obsp)}")
    graph = None if adjacency is None else adata.obsp[adjacency]
    embedding = _layers.embed(cloud, adjacency=graph, low_pass=low_pass, **settings)

    adata = adata.copy() if copy else adata
    adata.obsm[key_added] = embedding
    chosen = {name: value for name, value in settings.items() if value is not None}
    adata.uns[key_added] = {
        "names": _layers.feature_names(cloud.columns or [], embedding=True, **settings),
        "params": chosen,
    }
    return adata if copy else None


def neighbourhoods(
    adata: AnnData, *, key_added: str = "X_neighbourhoods", niche_key: str = "niche", copy: bool = False, **settings: Any
) -> AnnData | None:
    """Describes what lies around each cell of a tissue, by the positions in `obsm["spatial"]`.

    `obsm[key_added]` gets the share of each cell type and the mean of each marker, out to each of several distances.
    `obs[niche_key]` gets each cell's niche, and `uns[key_added]` the columns' `names` and a table of the `niches`.

    Parameters
    ----------
    copy
        Return a copy, and leave `adata` as it is.
    **settings
        Those of `PreparationSettings`, such as `cell_type`, `markers`, `positions` and `images`.
    """
    options = keywords(**vars(PreparationSettings(**settings)))
    values, names, members, niches, warnings = _mscat.neighbourhoods(partial(of_anndata, adata), options)
    warn(warnings)
    adata = adata.copy() if copy else adata
    adata.obsm[key_added] = values
    adata.obs[niche_key] = as_niches(members)
    adata.uns[key_added] = {"names": names, "niches": from_table(niches).rename(index=str)}
    return adata if copy else None
