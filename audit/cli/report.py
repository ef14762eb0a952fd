"""`audit report`."""

import audit
from audit.cli import flags
from audit.cli.output import finish, show, show_json, tell
from audit.cli.parsing import workspace
from reports.files.text import count


def report(
    out: flags.Out = flags.DEFAULT_OUT,
    jobs: flags.Jobs = None,
    timeout: flags.Timeout = None,
    scheduler: flags.Scheduler = None,
    as_json: flags.AsJson = False,
) -> None:
    """Draw the figures and the pages from what is in the output folder."""
    written = audit.draw_report(workspace(out, jobs=jobs, timeout_s=timeout, scheduler=scheduler))
    for problem in written.problems:
        tell(f"Error: {problem}")
    if as_json:
        show_json(written._asdict())
    else:
        failed = f", {written.failed:,} shown as failed" if written.failed else ""
        show(f"{count(written.drawn, 'house')} drawn, {written.unchanged:,} unchanged{failed}.")
        show(f"Open {written.page}")
    finish(written.problems)
