"""What runs in a worker: calls come in on standard input, and their results go out."""

import os
import pickle
import sys
from contextlib import suppress
from dataclasses import dataclass

from audit.workers.tuning import disable_graphics, tune_process


@dataclass(frozen=True)
class Failure:
    """Stands for the result of a call that raised, crashed or took too long."""

    message: str


def serve(graphics: bool) -> None:
    tune_process()
    if not graphics:
        disable_graphics()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not land among the answers.
    with suppress(EOFError):
        while True:
            pickle.dump(_answer(pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


def _answer(call: bytes) -> bytes:
    from navmesh import AuditError  # It starts numpy, which must come after the tuning.

    try:
        function, item = pickle.loads(call)
        return pickle.dumps(function(item))
    except AuditError as error:
        return pickle.dumps(Failure(str(error)))
    except Exception as error:
        return pickle.dumps(
            Failure(f"house-audit failed on it with {error!r}. Run it alone to see where.")
        )
