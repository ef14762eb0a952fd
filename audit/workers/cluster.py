"""Hands calls to a Dask cluster, each of whose workers keeps a crew."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from audit.workers.crew import Crew
from navmesh import AuditError

# Takes a pickled call, and gives its pickled result.
Submit = Callable[[bytes], Future[bytes]]

_CREWS = {graphics: Crew(graphics) for graphics in (False, True)}


def call_on_node(call: bytes, timeout_s: float, graphics: bool) -> bytes:
    return _CREWS[graphics].call(call, timeout_s)


@contextmanager
def on_cluster(address: str, timeout_s: float, graphics: bool) -> Iterator[Submit]:
    try:
        from distributed import Client
    except ImportError as error:
        raise AuditError(
            '--scheduler needs the extra `cluster`: pip install ".[cluster]"'
        ) from error
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AuditError(f"Cannot reach the Dask scheduler at {address}: {error}") from error

    # The scheduler unpickles each task. A local function goes by value, so it imports nothing.
    def house_audit(call: bytes) -> bytes:
        from audit.workers.cluster import call_on_node

        return call_on_node(call, timeout_s, graphics)

    with client:
        executor = client.get_executor(pure=False)
        yield lambda call: executor.submit(house_audit, call)
