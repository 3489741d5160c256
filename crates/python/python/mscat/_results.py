"""What the functions on cohorts return."""

import html
import json
from pathlib import Path
from typing import Any

import pandas as pd

from ._inputs import FilePath


class Evaluation:
    """What `evaluate` or `Model.validate` found. It prints as the command does, and shows as the report in a notebook.

    Attributes
    ----------
    verdict
        The answer in a few sentences.
    populations
        One row per population of cells that follows the outcome, with its direction, p-value and gate.
    frequencies
        Each sample's share of cells in each population.
    cell_types
        How each of the cohort's own cell types follows the outcome.
    arrangements
        For tissue, how the arrangement of each pair of types or markers follows the outcome, the clearest first.
    findings
        All that the command's `--json` writes.
    report
        One HTML page that needs no other file.
    """

    def __init__(
        self,
        *,
        findings: str,
        verdict: str,
        text: str,
        report: str,
        populations: str,
        frequencies: str,
        cell_types: str,
        arrangements: str,
    ):
        self.findings: dict[str, Any] = json.loads(findings)
        self.verdict = verdict
        self.report = report
        self.populations = from_table(populations)
        self.frequencies = from_table(frequencies)
        self.cell_types = from_table(cell_types)
        self.arrangements = from_table(arrangements)
        self._text = text

    @property
    def table(self) -> pd.DataFrame:
        """One row per method, with its scores as fractions. The first is the model that `fit` saves."""
        return pd.DataFrame(self.findings["rows"]).set_index("name")

    @property
    def scores(self) -> pd.DataFrame:
        """Each sample's mean held-out score for each class, where higher is likelier; or its number, or its risk."""
        samples = self.findings["samples"]
        rows = [sample["scores"] for sample in samples]
        classes = self.findings["classes"]
        return by_sample(
            rows, [sample["name"] for sample in samples], classes if len(classes) == len(rows[0]) else ["score"]
        )

    def save_report(self, path: FilePath) -> None:
        """Writes the report."""
        Path(path).write_text(self.report, encoding="utf-8")

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles out of the notebook's.
        style = "width:100%;height:48em;border:0"
        return f'<iframe title="mscat report" sandbox style="{style}" srcdoc="{html.escape(self.report)}"></iframe>'


class Inspection:
    """What `inspect` found. It prints as the command does.

    Attributes
    ----------
    columns
        Each column's role, and the reason for it.
    samples
        Each sample's cells and state.
    findings
        All that the command's `--json` writes.
    """

    def __init__(self, findings: str, text: str, columns: str, samples: str):
        self.findings: dict[str, Any] = json.loads(findings)
        self.columns = from_table(columns)
        self.samples = from_table(samples)
        self._text = text

    def __repr__(self) -> str:
        return self._text


def from_table(table: str) -> pd.DataFrame:
    """One of the library's tables, indexed by its first column."""
    parts = json.loads(table)
    return pd.DataFrame(parts["rows"], columns=parts["header"]).set_index(parts["header"][0])


def by_sample(rows: Any, names: list[str], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(rows, pd.Index(names, name="sample"), columns, copy=False)
