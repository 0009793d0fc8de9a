"""One signal's history, and its comparison with what was expected."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from townwatch.monitoring.changes import POWERS, Floats, find_changes


@dataclass(frozen=True)
class Signal:
    name: str
    cells: pl.DataFrame
    """A row for each area (its position) and period that has a value, with its posts and authors."""
    sums: Floats
    """For each cell, the sums of its votes' powers, of which the first is their number."""
    unit: float = 1
    level: float = 0
    """The value is `level` plus `unit` times the mean vote."""
    trust: float | Floats = 1
    """Below 1, it draws a cell's value toward `level`."""

    def compared(self, memory: int) -> pl.DataFrame:
        """The cells, with signal, value, city, expected and p_value."""
        period, area = (self.cells[column].rank("dense").to_numpy() - 1 for column in ("period", "area"))
        sums = np.zeros((period.max() + 1, POWERS, area.max() + 1))
        sums[period, :, area] = self.sums
        changes, city = find_changes(sums, memory), sums.sum(axis=2)
        return self.cells.with_columns(
            signal=pl.lit(self.name),
            value=self.level + self.unit * self.trust * self.sums[:, 1] / self.sums[:, 0],
            city=self.level + self.unit * city[period, 1] / city[period, 0],
            expected=self.level + self.unit * self.trust * changes.expected[period, area],
            p_value=changes.p_value[period, area],
        )
