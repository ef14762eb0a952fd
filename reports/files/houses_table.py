"""`houses.csv`, which has a row for each house."""

import csv
import fcntl
import heapq
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from navmesh import AuditError
from reports.files.disk import write_whole
from reports.files.names import HOUSES
from reports.files.text import csv_lines, natural
from reports.records.summary import Summary


def read_rows(out: Path) -> Iterator[dict[str, str]]:
    if (out / HOUSES).exists():
        with (out / HOUSES).open(encoding="utf-8-sig", errors="replace", newline="") as stream:
            yield from (row for row in csv.DictReader(stream) if row.get("folder"))


def merge_rows(out: Path, summaries: list[Summary], removed: Iterable[str] = ()) -> None:
    """Replaces these houses' rows and keeps the rest, as a stream, so memory stays flat."""
    columns = Summary.__struct_fields__
    fresh = {summary.folder: list(msgspec.structs.astuple(summary)) for summary in summaries}
    replaced = {*fresh, *removed}
    with _locked(out):
        rows = ([row.get(name) or "" for name in columns] for row in read_rows(out))
        kept = (row for row in rows if replaced.isdisjoint((row[0], row[0].removeprefix("'"))))
        new = [fresh[folder] for folder in sorted(fresh, key=natural)]
        merged = heapq.merge(kept, new, key=lambda row: natural(row[0].removeprefix("'")))
        write_whole(out / HOUSES, csv_lines(columns, merged))


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock = (out / ".lock").open("w")
    except OSError as error:
        raise AuditError(f"Cannot write in {out}: {error.strerror}.") from error
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
