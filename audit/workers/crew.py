"""Child processes that take one call at a time, so that a hang or a crash takes only that down."""

import fcntl
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress

from audit.workers.child import Failure


class Crew:
    """Has a worker for each thread that is in `call`. Calls and their results are pickles."""

    def __init__(self, graphics: bool) -> None:
        self._graphics, self._stopped, self._lock = graphics, False, threading.Lock()
        self._workers: list[_Worker] = []
        self._idle: list[_Worker] = []

    def call(self, call: bytes, timeout_s: float) -> bytes:
        worker = self._take()
        timer = threading.Timer(timeout_s, worker.expire)
        timer.daemon = True
        timer.start()
        try:
            answer = worker.ask(call)
        except (EOFError, OSError, pickle.UnpicklingError):
            code = self._dismiss(worker)
            if worker.expired:
                return pickle.dumps(Failure(f"It took over {timeout_s:g} s (see --timeout)."))
            how = f"signal {signal.Signals(-code).name}" if code < 0 else f"exit code {code}"
            return pickle.dumps(Failure(f"It crashed its worker ({how})."))
        finally:
            timer.cancel()
        self._idle.append(worker)
        return answer

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for worker in list(self._workers):
                self._dismiss(worker)

    def _take(self) -> "_Worker":
        with self._lock:
            if self._stopped:
                raise RuntimeError("The run is over.")
            while self._idle:
                worker = self._idle.pop()
                if worker.is_alive:
                    return worker
                self._dismiss(worker)  # It died with nothing to do, which is no item's fault.
            self._workers.append(worker := _Worker(self._graphics))
            return worker

    def _dismiss(self, worker: "_Worker") -> int:
        with suppress(ValueError):
            self._workers.remove(worker)
        return worker.stop()


class _Worker:
    def __init__(self, graphics: bool) -> None:
        start = (
            "import sys; sys.path[:] = sys.argv[1:];"
            f" from audit.workers.child import serve; serve({graphics})"
        )
        theirs, ours = os.pipe()
        self._lifeline, self.expired = os.fdopen(ours, "wb"), False
        with os.fdopen(theirs, "rb"):
            # In a group of its own, so that Ctrl-C goes to the parent alone, which then stops it.
            self._process = subprocess.Popen(
                [sys.executable, "-c", start, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[theirs],
                process_group=0,
            )
            # However we die, our end closes, and the kernel then ends the worker with SIGIO. A
            # thread that watched for it would never run beside a stuck call that holds the GIL.
            fcntl.fcntl(theirs, fcntl.F_SETOWN, self._process.pid)
            fcntl.fcntl(theirs, fcntl.F_SETFL, os.O_ASYNC)

    @property
    def is_alive(self) -> bool:
        return not self.expired and self._process.poll() is None

    def ask(self, call: bytes) -> bytes:
        assert self._process.stdin and self._process.stdout
        pickle.dump(call, self._process.stdin)
        self._process.stdin.flush()
        answer: bytes = pickle.load(self._process.stdout)
        return answer

    def expire(self) -> None:
        self.expired = True
        self._process.kill()

    def stop(self) -> int:
        self._process.kill()
        for pipe in filter(None, (self._process.stdin, self._process.stdout, self._lifeline)):
            with suppress(OSError):
                pipe.close()
        return self._process.wait()
