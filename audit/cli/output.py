"""Results go to standard output, and all else to standard error. Names stay plain text."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import msgspec
import typer

from reports.files.text import printable

T = TypeVar("T")

_LOG_EVERY_S = 10


def show(text: str = "") -> None:
    print(printable(text))


def tell(text: str) -> None:
    print(printable(text), file=sys.stderr)


def show_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value, enc_hook=str) + b"\n")


def complain(message: str, as_json: bool = False) -> None:
    tell(f"Error: {message}")
    if as_json:
        show_json({"error": printable(message)})


def finish(errors: Sequence[str]) -> None:
    """Each has been told already."""
    if errors:
        raise typer.Exit(1)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain columns that are never cut or wrapped, so that addresses can be copied and piped."""
    cells = [list(header), *([printable(str(cell)) for cell in row] for row in rows)]
    widths = [max(len(row[column]) for row in cells) for column in range(len(header))]
    for row in cells:
        print(
            "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        )


def progress(items: Iterable[T], total: int, what: str) -> Iterator[T]:
    """A bar in a terminal, and a line now and then in a log."""
    if total > 1 and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
        ) as bar:
            yield from bar.track(items, total, description=what)
        return
    told_at = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - told_at > _LOG_EVERY_S:
            told_at = time.monotonic()
            tell(f"{what}: {done:,} of {total:,}")
