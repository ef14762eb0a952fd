"""Runs many jobs, on this machine's cores or on a Dask cluster."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from audit.batch.job import Job, Outcome, failure
from audit.batch.worker import run_supervised, stop_workers
from navmesh import AuditError
from reports.files.houses_table import merge_rows
from reports.records.summary import Summary

DEFAULT_TIMEOUT_S = 300.0
_ROWS_PER_MERGE = 2000
_QUEUED_ON_CLUSTER = 2000


def run_jobs(
    jobs: Iterable[Job], workers: int, timeout_s: float, scheduler: str | None = None
) -> Iterator[Outcome]:
    """Outcomes as they finish. Only a window of jobs is in hand at once, so memory stays flat."""
    waiting = iter(jobs)
    running: dict[Future[Outcome], Job] = {}
    with _cluster(scheduler) if scheduler else _local(workers) as executor:
        window = _QUEUED_ON_CLUSTER if scheduler else 2 * workers
        while True:
            for job in islice(waiting, window - len(running)):
                running[executor.submit(run_supervised, job, timeout_s)] = job
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job = running.pop(future)
                try:
                    outcome = future.result()
                except Exception as error:  # The cluster lost the job, or cannot run it.
                    outcome = failure(job, f"The job was lost: {error!r}")
                yield outcome


def recorded(outcomes: Iterable[Outcome], out: Path) -> Iterator[Outcome]:
    """Passes outcomes through, and puts their rows in `houses.csv`, even if cut short."""
    rows: list[Summary] = []
    try:
        for outcome in outcomes:
            rows.append(outcome.summary)
            yield outcome
            if len(rows) == _ROWS_PER_MERGE:
                merge_rows(out, rows)
                rows = []
    finally:
        if rows:
            merge_rows(out, rows)


@contextmanager
def _local(workers: int) -> Iterator[Executor]:
    executor = ThreadPoolExecutor(workers)
    try:
        yield executor
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        stop_workers()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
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
    with client:
        yield client.get_executor(pure=False)
