"""Draws each house's page and figures, only if the house has changed."""

import gc
import os
from contextlib import suppress
from pathlib import Path

import msgspec

from navmesh import AuditError
from reports.files.disk import write_whole
from reports.files.names import DEEP_FINDINGS, MANIFEST, OWN_TASKS
from reports.files.own_tasks import with_own_tasks
from reports.files.store import read_deep_findings, read_manifest
from reports.plots.costs import cost_matrix
from reports.plots.plan import floor_plan
from reports.plots.shapes import PlanShapes
from reports.plots.style import save
from reports.records.digest import Digest, digest_of
from reports.site.house import house_page
from reports.site.index import Row
from reports.site.stamps import STAMP, read_stamp, stamp_of

_FILES = ("index.html", "plan.png", "plan.svg", "costs.png", "costs.svg")


class _Drawn(msgspec.Struct):
    stamp: str
    files: list[str]
    digest: Digest


def current_row(out: Path, folder: str) -> Row | None:
    """The house's row, if its page is there and was drawn from the files as they are now."""
    pages = _pages(out) / folder
    drawn = read_stamp(pages, _Drawn)
    if drawn is None or drawn.stamp != _stamp(out, folder):
        return None
    return Row(folder, drawn.digest) if all((pages / n).exists() for n in drawn.files) else None


def remove_other_pages(out: Path, folders: set[str]) -> None:
    """A house that has failed or gone must not be mailed along. Only our own files are removed."""
    root = _pages(out)
    for stamp in sorted(root.rglob(STAMP), key=lambda file: -len(file.parts)):
        if stamp.parent.relative_to(root).as_posix() not in folders:
            for name in (*_FILES, STAMP):
                (stamp.parent / name).unlink(missing_ok=True)
            with suppress(OSError):
                os.removedirs(stamp.parent)


def draw_house(out: Path, folder: str) -> Row:
    source, pages, stamp = out / folder, _pages(out) / folder, _stamp(out, folder)
    try:
        manifest = with_own_tasks(read_manifest(source / MANIFEST), source / MANIFEST)
        findings = read_deep_findings(source) + manifest.findings
        shapes, digest = PlanShapes(manifest), digest_of(manifest, folder, findings)
        page = house_page(shapes, digest, findings)
        figures = {"plan": floor_plan(manifest, shapes)}
        figures |= {"costs": cost_matrix(manifest, shapes)} if manifest.poses else {}
    except AuditError as error:
        return Row(folder, None, "unreadable", str(error))
    except Exception as error:  # Well-formed JSON can still hold shapes that make no sense.
        return Row(folder, None, "unreadable", f"{source / MANIFEST} cannot be drawn: {error!r}")
    for name, figure in figures.items():
        save(figure, pages / f"{name}.png", pages / f"{name}.svg")
    write_whole(pages / "index.html", page)
    files = ["index.html", *(f"{name}.{kind}" for name in figures for kind in ("png", "svg"))]
    record = msgspec.json.encode(_Drawn(stamp, files, digest))
    write_whole(pages / STAMP, record)
    del figures, figure
    gc.collect()  # Figures are cycles, and each holds megabytes of pixels.
    # As the next run will read it, where 0 has become 0.0, so that the figures' stamps agree.
    return Row(folder, msgspec.json.decode(record, type=_Drawn).digest)


def _pages(out: Path) -> Path:
    return out / "report" / "houses"


def _stamp(out: Path, folder: str) -> str:
    files = (out / folder / name for name in (MANIFEST, DEEP_FINDINGS, OWN_TASKS))
    return stamp_of(folder.encode(errors="replace"), *files)
