"""`audit fetch`."""

from typing import Annotated

import typer

from audit.cli import flags
from audit.cli.output import show, show_json, tell
from navmesh import AuditError
from reports.files.text import count

_MOLMOSPACES_BUCKET = "mujoco-thor-resources"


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
    from audit.fetch.catalogue import parse_request
    from audit.fetch.transfer import Mirror
    from audit.scene.trees import fetched_tree

    requests = [parse_request(house, dataset) for house in houses]
    try:
        from molmospaces_resources import R2RemoteStorage

        from audit.fetch.fetching import Fetcher
    except ImportError as error:
        raise AuditError('audit fetch needs the extra `fetch`: pip install ".[fetch]"') from error
    place = R2RemoteStorage(_MOLMOSPACES_BUCKET).base_url if source is None else source
    fetcher = Fetcher(Mirror(place, timeout), fetched_tree(), tell)
    result = fetcher.fetch(requests, whole_library, dry_run)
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
