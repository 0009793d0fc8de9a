"""An existing Dask cluster, as a `concurrent.futures.Executor` whose failures a user can act on."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future, wait
from typing import Any

import cloudpickle

from townwatch.errors import TownwatchError
from townwatch.registry import Plugins

SECONDS_TO_CONNECT = 5
SECONDS_TO_WAIT_FOR_A_WORKER = 15
ALONE = "or leave out --scheduler"


class Cluster(Executor):
    def __init__(self, address: str, plugins: Plugins) -> None:
        try:
            import distributed
        except ImportError:
            raise TownwatchError("--scheduler needs Dask.", f"run pip install distributed, {ALONE}") from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self._address, self._run = address, _runner(plugins.versions)
        self._killed = distributed.KilledWorker
        try:
            self._client = distributed.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except OSError, ValueError:
            raise self._unreachable() from None
        # Not pure: a file that has changed must be read again.
        self._executor = self._client.get_executor(pure=False)

    @property
    def slots(self) -> int:
        """How many batches the workers can take at once."""
        return max(1, self._threads())

    def submit[Result](self, function: Callable[..., Result], /, *arguments: Any, **_: Any) -> Future[Result]:
        from dask import config

        with config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            return self._executor.submit(self._run, cloudpickle.dumps((function, arguments)))

    def result(self, future: Future[Any]) -> Any:
        """Wait for a batch. Dask itself would wait for ever once the last worker has gone."""
        last_seen = time.monotonic()
        while not (future.done() or wait([future], timeout=1).done):
            if self._threads():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > SECONDS_TO_WAIT_FOR_A_WORKER:
                raise TownwatchError(
                    f"the cluster at {self._address} has no workers.", f"run dask worker {self._address}, {ALONE}"
                )
        try:
            mismatch, result = future.result()
        except CancelledError:
            raise self._unreachable() from None
        except self._killed:
            raise TownwatchError("several workers died on one batch.", f"give them more memory, {ALONE}") from None
        if mismatch:
            raise TownwatchError(mismatch, "install the same townwatch and plugins on every worker, and restart them")
        return result

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Disconnect. The cluster is not ours to stop."""
        self._client.close(timeout=SECONDS_TO_CONNECT)

    def _threads(self) -> int:
        if self._client.status != "running":
            raise self._unreachable()
        try:
            return sum(self._client.nthreads().values())
        except OSError, AttributeError:  # a client that loses its scheduler drops the attribute
            raise self._unreachable() from None

    def _unreachable(self) -> TownwatchError:
        return TownwatchError(
            f"no Dask scheduler answers at {self._address}.", f"check the address and that it is running, {ALONE}"
        )


def _runner(versions: dict[str, str]) -> Callable[[bytes], tuple[str | None, Any]]:
    """A closure travels whole, so it can report on a worker that has no townwatch. Each batch checks its own worker."""

    def run(work: bytes) -> tuple[str | None, Any]:
        import pickle
        from importlib.metadata import distributions

        from distributed import get_worker

        worker = f"the worker at {get_worker().address}"
        for package, wanted in versions.items():
            found = next((installed.version for installed in distributions(name=package)), wanted)
            if found != wanted:
                return f"{worker} has {package} {found}, but this machine has {wanted}.", None
        try:
            function, arguments = pickle.loads(work)
        except (ImportError, AttributeError) as error:
            return f"{worker} lacks a plugin or package that this step needs: {error}.", None
        return None, function(*arguments)

    return run
