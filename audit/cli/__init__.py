"""The `audit` command. Each command imports what it needs when it runs, to start quickly."""

import gc
import io
import re
import sys
from typing import Annotated

import typer

from audit.cli import (
    assets,
    calibrate,
    drive,
    fetch,
    furnish,
    manifests,
    navigate,
    phase0,
    report,
    scan,
    tasks,
    view,
)
from audit.cli.output import complain
from audit.options import UsageError
from audit.version import VERSION
from audit.workers.tuning import disable_graphics
from navmesh import AuditError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
# A coordinate such as -1.5,2 is no option.
_TAKES_POINTS = {"ignore_unknown_options": True}
# These load MuJoCo and render nothing with it. Any other command keeps the user's MUJOCO_GL.
_PHYSICS_ONLY = {
    "scan",
    "path",
    "drive",
    "assets",
    "tasks",
    "furnish",
    "calibrate",
    "phase0",
    "export",
    "view",
    "split",
}

app.command()(scan.scan)
app.command(context_settings=_TAKES_POINTS)(navigate.path)
app.command(context_settings=_TAKES_POINTS)(drive.drive)
app.command()(assets.assets)
app.command()(tasks.tasks)
app.command()(furnish.furnish)
app.command()(calibrate.calibrate)
app.command()(report.report)
app.command()(phase0.phase0)
app.command()(navigate.export)
app.command()(view.view)
app.command()(manifests.diff)
app.command()(tasks.split)
app.command()(fetch.fetch)
app.command()(manifests.schema)


def _show_version(asked: bool) -> None:
    if asked:
        print(VERSION)
        raise typer.Exit


@app.callback()
def _root(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    """Audit MuJoCo houses and plan a robot's way through them. Try: audit scan demo"""
    if context.invoked_subcommand in _PHYSICS_ONLY:
        disable_graphics()


def _spread_without(words: list[str]) -> list[str]:
    """`--without A B` is `--without A --without B`, for as long as the words look like ids."""
    spread: list[str] = []
    for word in words:
        is_id = re.fullmatch(r"(inst|structure):.*|\w+/\w+_\d\d+", word)
        # `path` and `drive` have ids of their own to take, so there the list must come last.
        ends_taken = words[0] not in ("path", "drive") or "--without" not in words[:4]
        if is_id and ends_taken and spread[-2:-1] == ["--without"]:
            spread.append("--without")
        spread.append(word)
    return spread


def run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For m² and names, in an ASCII locale.
    try:
        app(_spread_without(sys.argv[1:]))
    except UsageError as error:
        complain(str(error))
        sys.exit(2)
    except (AuditError, OSError) as error:
        complain(str(error), as_json="--json" in sys.argv)
        sys.exit(1)
    finally:
        gc.freeze()  # Spares the interpreter a walk over every object on its way out.
