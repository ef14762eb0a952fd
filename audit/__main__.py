"""Starts the `audit` command."""

import gc
import os


def tune_process() -> None:
    """For processes of our own, before numpy is imported."""
    # Our matrices are tiny, so a BLAS thread on every core only costs start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Nothing is rendered, and a graphics back end that is chosen but missing fails MuJoCo's import.
    os.environ["MUJOCO_GL"] = "disable"
    # Imports and scans make many objects and few cycles.
    gc.set_threshold(200_000, 5, 5)


def main() -> None:
    tune_process()
    from audit.cli import run

    run()


if __name__ == "__main__":
    main()
