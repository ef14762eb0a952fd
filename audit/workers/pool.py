"""The one process pool."""

import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from audit.workers.child import Failure
from audit.workers.cluster import Submit, on_cluster
from audit.workers.crew import Crew
from audit.workers.journal import Journal
from navmesh import AuditError

T = TypeVar("T")
R = TypeVar("R")

USUAL_TIMEOUT_S = 300.0
_QUEUED_ON_CLUSTER = 2000


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Pool:
    """`jobs` items at a time (by default one to a core), or as many as the `scheduler` takes."""

    jobs: int | None = None
    timeout_s: float | None = None
    scheduler: str | None = None

    def runs_here(self, items: int) -> bool:
        """One item has no others to be kept from, and a worker takes a second to start."""
        return items == 0 or (items == 1 and not self.scheduler and self.timeout_s is None)

    def run(
        self,
        function: Callable[[T], R],
        items: Sequence[T],
        *,
        usual_timeout_s: float = USUAL_TIMEOUT_S,
        resume_on: Callable[[T], Iterable[Path]] | None = None,
        graphics: bool = False,
    ) -> Iterator[tuple[T, R | Failure]]:
        """Each item with its result, as they finish. `function` is one that a worker can import.

        `resume_on` names the files that an item's result depends on. With it, a run that was cut
        short or had failures goes on where it stopped. With `graphics`, workers keep MUJOCO_GL.
        """
        if self.runs_here(len(items)):
            yield from ((item, _call_here(function, item)) for item in items)
            return
        timeout_s, jobs = self.timeout_s or usual_timeout_s, self.jobs or usable_cores()
        if self.scheduler:
            place, window = on_cluster(self.scheduler, timeout_s, graphics), _QUEUED_ON_CLUSTER
        else:
            place, window = _on_this_machine(jobs, timeout_s, graphics), 2 * jobs
        with place as submit:
            yield from _results(function, items, submit, window, resume_on)


def _call_here(function: Callable[[T], R], item: T) -> R | Failure:
    try:
        return function(item)
    except AuditError as error:
        return Failure(str(error))


@contextmanager
def _on_this_machine(jobs: int, timeout_s: float, graphics: bool) -> Iterator[Submit]:
    threads, crew = ThreadPoolExecutor(jobs), Crew(graphics)
    try:
        yield lambda call: threads.submit(crew.call, call, timeout_s)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        crew.stop()


def _results(
    function: Callable[[T], object],
    items: Iterable[T],
    submit: Submit,
    window: int,
    resume_on: Callable[[T], Iterable[Path]] | None,
) -> Iterator[tuple[T, Any]]:
    """Only a `window` of calls is in hand at once, so that memory stays flat."""
    journal = Journal(function.__module__) if resume_on else None
    running: dict[Future[bytes], tuple[T, Path | None]] = {}
    failures = 0

    def finished() -> Iterator[tuple[T, Any]]:
        nonlocal failures
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            item, entry = running.pop(future)
            result = _result_of(future)
            if isinstance(result, Failure):
                failures += 1
            elif journal and entry:
                journal.write(entry, future.result())
            yield item, result

    for item in items:
        call = pickle.dumps((function, item))
        entry = journal.entry(call, resume_on(item)) if journal and resume_on else None
        if journal and entry and (kept := journal.read(entry)):
            yield item, pickle.loads(kept)
            continue
        running[submit(call)] = item, entry
        if len(running) >= window:
            yield from finished()
    while running:
        yield from finished()
    if journal and not failures:
        journal.clear()


def _result_of(future: Future[bytes]) -> Any:
    try:
        return pickle.loads(future.result())
    except ImportError as error:
        return Failure(f"Each of the cluster's workers needs this house-audit installed: {error}.")
    except Exception as error:  # The cluster lost it, or no process could be started.
        return Failure(f"The job was lost: {error!r}")
