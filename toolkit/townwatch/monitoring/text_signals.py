"""Signals from any featurizer."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from townwatch.errors import blame
from townwatch.features.engine import fit, last_used, transform
from townwatch.features.grouping import Grouping
from townwatch.monitoring.cells import Cells
from townwatch.monitoring.changes import Floats
from townwatch.monitoring.signal import Signal
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)

MOST_SIGNALS = 100


def text_signals(workspace: Workspace, name: str, cells: Cells) -> Iterator[Signal]:
    """The featurizer's own signals if it has any, and otherwise each of its features."""
    fitted = fit(workspace, name, last_used(workspace, name))
    with blame(f"featurizer {name}"):
        model = fitted.model.signals()
    if len(model.names) > MOST_SIGNALS:
        log.info("Following the first %d of the %s features of %s.", MOST_SIGNALS, f"{len(model.names):,}", name)

    def votes_of(grouping: Grouping) -> Floats:
        return transform(workspace, replace(fitted, model=model), grouping).values[:, :MOST_SIGNALS].astype(float)

    sums = cells.summed_votes(votes_of, max(len(model.names), 1))
    prefix = f"{name}/" if model is fitted.model else ""
    for column, feature in enumerate(model.names[:MOST_SIGNALS]):
        yield Signal(prefix + feature, cells.table, sums[:, :, column])
