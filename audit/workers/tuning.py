"""Settings for processes of our own, made before numpy and MuJoCo are imported."""

import gc
import os


def tune_process() -> None:
    # Our matrices are tiny, so a BLAS thread on every core only costs start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and scans make many objects and few cycles.
    gc.set_threshold(200_000, 5, 5)


def disable_graphics() -> None:
    """For work that renders nothing: a back end that is named but missing fails MuJoCo's import."""
    os.environ["MUJOCO_GL"] = "disable"
