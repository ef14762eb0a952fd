"""The report."""

from collections.abc import Callable, Iterator, Sequence

from audit.batch.workspace import DEFAULT_WORKSPACE, Workspace
from audit.workers.child import Failure
from reports.report import Report, write_report
from reports.site.index import Row


def draw_report(workspace: Workspace = DEFAULT_WORKSPACE) -> Report:
    """Draws the figures and the pages from what is in the output folder."""

    def in_pool(draw: Callable[[str], Row], folders: Sequence[str]) -> Iterator[Row]:
        for folder, row in workspace.pool.run(draw, folders):
            if isinstance(row, Failure):
                yield Row(folder, status="unreadable", error=f"{folder}: {row.message}")
            else:
                yield row

    return write_report(workspace.folder, workspace.progress, in_pool)
