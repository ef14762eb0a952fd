"""`audit report`."""

import typer

from audit.cli import flags
from audit.cli.output import progress, show, show_json, tell
from reports.files.text import count


def report(
    out: flags.Out = flags.DEFAULT_OUT, jobs: flags.Jobs = None, as_json: flags.AsJson = False
) -> None:
    """Draw the figures and the pages from what is in the output folder."""
    from reports.report import write_report

    written = write_report(out, progress, jobs)
    for problem in written.problems:
        tell(f"Error: {problem}")
    if as_json:
        show_json(written._asdict())
    else:
        failed = f", {written.failed:,} shown as failed" if written.failed else ""
        show(f"{count(written.drawn, 'house')} drawn, {written.unchanged:,} unchanged{failed}.")
        show(f"Open {written.page}")
    if written.problems:
        raise typer.Exit(1)
