"""`audit fetch`."""

from typing import Annotated

import typer

import audit
from audit.cli import flags
from audit.cli.output import show, show_json, tell
from reports.files.text import count


def fetch(
    houses: Annotated[
        list[str],
        typer.Argument(
            metavar="HOUSE...",
            help="A name (val_640), a range (val_0..99) or a split (procthor-10k-val).",
        ),
    ],
    dataset: Annotated[
        str | None, typer.Option(help="The data set. Default: ProcTHOR-10k, or iTHOR.")
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(metavar="URL|DIR", help="A mirror. Default: MolmoSpaces' own storage."),
    ] = None,
    whole_library: Annotated[
        bool,
        typer.Option("--whole-library", help="Also all of THOR, and Objaverse's annotations."),
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say the size.")] = False,
    timeout: Annotated[
        float,
        typer.Option(min=0.1, max=3600, metavar="S", help="How long a server may stall."),
    ] = 30,
    as_json: flags.AsJson = False,
) -> None:
    """Download houses and their objects, into a tree that `audit scan` finds."""
    result = audit.fetch_houses(
        houses,
        dataset=dataset,
        source=source,
        whole_library=whole_library,
        dry_run=dry_run,
        timeout_s=timeout,
        tell=tell,
    )
    if as_json:
        show_json(result)
    elif dry_run:
        show(f"Would download at least {result.megabytes:,.1f} MB into {result.tree}")
    else:
        show(f"Downloaded {result.megabytes:,.1f} MB into {result.tree}")
        show(f"Next: audit scan {result.houses[0]}")
    if lacking := result.unavailable:
        tell(
            f"Error: the source lacks {count(len(lacking), 'file')} of theirs, such as {lacking[0]}"
        )
        raise typer.Exit(1)
