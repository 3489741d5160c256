"""FCS files, with every channel."""

from typing import NamedTuple

import pandas as pd

from . import _mscat
from ._inputs import FilePath
from ._settings import to_json


class FcsFile(NamedTuple):
    """One data set of an FCS file."""

    events: pd.DataFrame
    """One row per event and one column per channel, named by its detector ($PnN)."""
    labels: list[str | None]
    """Each channel's marker ($PnS)."""
    keywords: dict[str, str]
    spillover: pd.DataFrame | None
    """The share of each dye's light (rows) that reaches each detector (columns). It has not been applied."""


def read_fcs(path: FilePath, *, raw: bool = False, data_set: int = 1) -> FcsFile:
    """Reads every channel of an FCS file: on a linear scale or, if `raw`, as stored. `data_set` counts from 1."""
    values, channels, keywords, spillover = _mscat.read_fcs(path, raw, to_json(data_set))
    names = pd.Index([name for name, _ in channels])
    matrix = None if spillover is None else pd.DataFrame(spillover[1], names[spillover[0]], names[spillover[0]])
    return FcsFile(pd.DataFrame(values, columns=names, copy=False), [label for _, label in channels], keywords, matrix)
