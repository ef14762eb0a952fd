"""Starts the `audit` command."""

from audit.workers.tuning import tune_process


def main() -> None:
    tune_process()
    from audit.cli import run

    run()


if __name__ == "__main__":
    main()
