"""Runs jobs in a child process, so that a house that hangs or crashes takes only itself down."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO

from audit.batch.job import Job, Outcome, failure, run_job

_idle: queue.SimpleQueue["_Worker"] = queue.SimpleQueue()
_alive: set["_Worker"] = set()


def run_supervised(job: Job, timeout_s: float) -> Outcome:
    """Safe to call from many threads, on this machine or in a Dask worker."""
    try:
        worker = _idle.get_nowait()
    except queue.Empty:
        worker = _Worker()
    if worker.process.poll() is not None:  # It died with nothing to do, which is no house's fault.
        worker.stop()
        return run_supervised(job, timeout_s)
    timer = threading.Timer(timeout_s, worker.expire)
    timer.daemon = True
    timer.start()
    try:
        outcome = worker.run(job)
    except (EOFError, OSError, pickle.UnpicklingError):
        code = worker.stop()
        how = f"signal {signal.Signals(-code).name}" if code < 0 else f"exit code {code}"
        return failure(
            job,
            f"The scan took over {timeout_s:g} s (see --timeout)."
            if worker.expired
            else f"The scan crashed its worker ({how}).",
        )
    finally:
        timer.cancel()
    _idle.put(worker)
    return outcome


def stop_workers() -> None:
    for worker in list(_alive):
        worker.stop()


class _Worker:
    def __init__(self) -> None:
        start = f"import audit.__main__ as m; m.tune_process(); import {__name__} as w; w.serve()"
        # In a group of its own, so that Ctrl-C goes to the parent alone, which then stops it.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", start],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,
        )
        self.expired = False
        _alive.add(self)

    def run(self, job: Job) -> Outcome:
        assert self.process.stdin and self.process.stdout
        _send(job, self.process.stdin)
        outcome: Outcome = pickle.load(self.process.stdout)
        return outcome

    def expire(self) -> None:
        self.expired = True
        self.process.kill()

    def stop(self) -> int:
        _alive.discard(self)
        self.process.kill()
        for pipe in (self.process.stdin, self.process.stdout):
            with suppress(OSError):
                pipe.close()  # type: ignore[union-attr]
        return self.process.wait()


def _send(value: object, stream: IO[bytes]) -> None:
    pickle.dump(value, stream)
    stream.flush()


def serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not land among the answers.
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                jobs.put(pickle.load(sys.stdin.buffer))
        os._exit(0)  # The parent is gone, even if it was killed.

    threading.Thread(target=listen, daemon=True).start()
    while True:
        job = jobs.get()
        try:
            outcome = run_job(job)
        except Exception as error:
            outcome = failure(
                job, f"house-audit failed on it with {error!r}. Scan it alone to see where."
            )
        outcome.manifest = None
        _send(outcome, answers)
