"""Functions for the pool's tests, where a worker can import them."""

import os
import re
import signal

from navmesh import AuditError


def act(what):
    if what == "crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    if what == "hang":
        re.match("(a+)+b", "a" * 99)  # It holds the GIL, as stuck C code does.
    if what == "refuse":
        raise AuditError("Not this one.")
    print("Noise on standard output.")
    return 1 / what


def note_and_hang(file):
    file.write_text(str(os.getpid()))
    act("hang")


def read_and_count(file):
    with file.with_suffix(".calls").open("a") as calls:
        calls.write("x")
    return int(file.read_text())


def graphics(_):
    return os.environ["MUJOCO_GL"]
