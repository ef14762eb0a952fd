"""Builds `OUT/report` from whatever is in the output folder."""

import csv
import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from navmesh import AuditError
from reports.files import names, store
from reports.files.calibrations import calibrations_in
from reports.files.houses_table import read_rows
from reports.files.text import natural
from reports.plots.chart import Chart
from reports.plots.houses import house_charts
from reports.plots.library import library_charts
from reports.plots.style import save
from reports.plots.timing import calibration_charts
from reports.progress import Progress, no_progress
from reports.records.calibration import Calibration
from reports.records.inventory import Inventory
from reports.records.phase0 import Phase0
from reports.site.house_pages import current_row, draw_house, remove_other_pages
from reports.site.index import Contents, Row, index_page
from reports.site.rendering import copy_static_files, write_if_changed
from reports.site.stamps import STAMP, read_stamp, stamp_of

T = TypeVar("T")

# Draws each of some houses, in any order, as `map` does.
DrawEach = Callable[[Callable[[str], Row], Sequence[str]], Iterable[Row]]


class Report(NamedTuple):
    """`failed` counts houses whose scan failed, and `problems` are files that could not be used."""

    page: Path
    drawn: int
    unchanged: int
    failed: int
    problems: list[str]


def build_report(out: str | os.PathLike[str], progress: Progress | None = None) -> Path:
    """In this process. Returns `index.html`, which also tells of any file that was of no use."""
    return write_report(Path(out), progress or no_progress).page


def write_report(out: Path, track: Progress = no_progress, draw_each: DrawEach = map) -> Report:
    contents = Contents()
    failed = _failed_rows(out, contents.problems)
    found = [file.parent.relative_to(out).as_posix() for file in store.manifests_in(out)]
    contents.phase0 = _read(out / names.PHASE0, Phase0, contents.problems)
    contents.inventory = _read(out / names.INVENTORY, Inventory, contents.problems)
    for file in calibrations_in(out):
        if calibration := _read(file, Calibration, contents.problems):
            contents.calibrations[file.stem] = calibration
    if not (found or failed or contents.phase0 or contents.inventory or contents.calibrations):
        advice = "Run `audit scan demo` or `audit phase0 demo` first, with the same --out."
        raise AuditError(" ".join([f"Nothing to report in {out}.", *contents.problems, advice]))

    current = {folder: current_row(out, folder) for folder in found if folder not in failed}
    stale = [folder for folder, row in current.items() if row is None]
    drawing = track(draw_each(partial(draw_house, out), stale), len(stale), "Drawing houses")
    fresh = sorted(drawing, key=lambda row: natural(row.folder))
    contents.problems += [row.error for row in fresh if row.error]
    rows = [*filter(None, current.values()), *fresh, *failed.values()]
    contents.rows = sorted(rows, key=lambda row: natural(row.folder))
    remove_other_pages(out, {row.folder for row in rows if row.digest})

    _draw_charts(out, contents, track)
    index = out / "report" / "index.html"
    copy_static_files(index.parent)
    write_if_changed(index, index_page(contents).encode(errors="replace"))
    drawn = sum(row.digest is not None for row in fresh)
    return Report(
        page=index,
        drawn=drawn,
        unchanged=len(current) - len(stale),
        failed=len(failed),
        problems=contents.problems,
    )


def _read(file: Path, kind: type[T], problems: list[str]) -> T | None:
    try:
        return store.read_record(file, kind) if file.exists() else None
    except AuditError as error:
        problems.append(str(error))
        return None


def _failed_rows(out: Path, problems: list[str]) -> dict[str, Row]:
    failed = {}
    try:
        for row in read_rows(out):
            if row.get("status") == "failed":
                folder = row["folder"].removeprefix("'")
                failed[folder] = Row(folder, None, "failed", row.get("error") or "")
    except (OSError, csv.Error) as error:
        problems.append(
            f"Cannot read {out / names.HOUSES}, so failed houses may be missing: {error}."
        )
    return failed


def _draw_charts(out: Path, contents: Contents, track: Progress) -> None:
    """Draws those that changed, removes those that no longer apply, and fills `contents.charts`."""
    houses, inventory = contents.houses, contents.inventory
    figures = msgspec.json.encode(houses)
    groups: dict[str, tuple[Iterable[Chart], Path | bytes]] = {
        "houses": (house_charts(houses), figures),
        "library": (library_charts(inventory, houses) if inventory else [], out / names.INVENTORY),
    }
    for name, calibration in contents.calibrations.items():
        charts: Iterable[Chart] = [
            chart._replace(name=chart.name.replace("calibration", name, 1))
            for chart in calibration_charts(calibration)
        ]
        groups[name] = charts, out / f"{name}.json"
    contents.charts = {group: [] for group in groups}
    wanted = []
    for group, (charts, source) in groups.items():
        base = stamp_of(source).encode()
        wanted += [(group, c, stamp_of(base, figures if c.uses_houses else b"")) for c in charts]
    folder = out / "report" / "plots"
    before, now = read_stamp(folder, dict[str, str]) or {}, {}
    for group, chart, stamp in track(wanted, len(wanted), "Drawing figures"):
        files = [folder / f"{chart.name}.{kind}" for kind in ("png", "svg")]
        try:
            if before.get(chart.name) != stamp or not all(file.exists() for file in files):
                save(chart.draw(), *files)
        except (ValueError, ArithmeticError) as error:  # Numbers that no figure can show.
            contents.problems.append(f"The figure {chart.name} cannot be drawn: {error}.")
            continue
        now[chart.name] = stamp
        contents.charts[group].append(chart)
    for file in [*folder.glob("*.png"), *folder.glob("*.svg")]:
        if file.stem in before.keys() - now.keys():
            file.unlink()
    write_if_changed(folder / STAMP, msgspec.json.encode(now))
