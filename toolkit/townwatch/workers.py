"""Runs pure functions on batches: on this machine's cores, or on a Dask cluster."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING

from townwatch.registry import LOOSE_PREFIX, Plugins

if TYPE_CHECKING:
    from townwatch.cluster import Cluster


BATCHES_WORTH_A_PROCESS = 4


def cores() -> int:
    """The cores to use: `TW_CORES`, or all that this process may."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("TW_CORES", "")
    return (int(asked) if asked.isdigit() else 0) or allowed or 1


class Workers:
    def __init__(self, plugins: Plugins, scheduler: str | None = None) -> None:
        self._plugins, self._scheduler = plugins, scheduler

    def map[Batch, Result](
        self, function: Callable[[Batch], Result], batches: Iterable[Batch], *, holds_gil: bool = False
    ) -> Iterator[Result]:
        """Per-post work. Results come in order, and only a few batches are in memory at once.

        The function and batches must pickle, and never touch the workspace. Say `holds_gil` for plain Python
        loops, which need processes to use more than one core.
        """
        if self._scheduler:
            _send_loose_plugins_by_value()
            return _in_order(self._cluster, function, batches, self._cluster.slots, self._cluster.result)
        return local_map(function, batches, holds_gil=holds_gil)

    @cached_property
    def _cluster(self) -> Cluster:
        from townwatch.cluster import Cluster

        assert self._scheduler
        return Cluster(self._scheduler, self._plugins)

    def close(self) -> None:
        if "_cluster" in vars(self):
            self._cluster.shutdown()


def local_map[Batch, Result](
    function: Callable[[Batch], Result], batches: Iterable[Batch], *, holds_gil: bool = False
) -> Iterator[Result]:
    """As `Workers.map`, but always on this machine: for folds, trees and other work that is not per post."""
    batches = iter(batches)
    needed = BATCHES_WORTH_A_PROCESS if holds_gil else 2
    first = list(islice(batches, needed))
    serial, batches = cores() == 1 or len(first) < needed, chain(iter(first), batches)
    del first
    if serial:
        yield from map(function, batches)
    elif holds_gil:
        from loky import get_reusable_executor

        _send_loose_plugins_by_value()
        single = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "POLARS_MAX_THREADS", "TW_CORES"], "1")
        yield from _in_order(get_reusable_executor(cores(), env=single), function, batches, cores())
    else:
        with ThreadPoolExecutor(cores()) as threads:
            yield from _in_order(threads, function, batches, cores())


def _in_order[Batch, Result](
    executor: Executor,
    function: Callable[[Batch], Result],
    batches: Iterable[Batch],
    slots: int,
    wait: Callable[[Future[Result]], Result] = Future.result,
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    try:
        for batch in batches:
            pending.append(executor.submit(function, batch))
            if len(pending) > slots + 1:
                yield wait(pending.popleft())
        while pending:
            yield wait(pending.popleft())
    finally:
        for future in pending:
            future.cancel()


def _send_loose_plugins_by_value() -> None:
    """Another process cannot import a loose file by name."""
    import cloudpickle

    for name, module in list(sys.modules.items()):
        if name.startswith(LOOSE_PREFIX):
            cloudpickle.register_pickle_by_value(module)
