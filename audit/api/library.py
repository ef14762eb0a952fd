"""Auditing an asset library, and downloading houses into one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from audit.batch.workspace import DEFAULT_WORKSPACE, PathLike, Tell, Workspace
from navmesh import AuditError
from reports.files.inventory import write_inventory
from reports.records.inventory import Inventory

if TYPE_CHECKING:
    from audit.fetch.fetching import Fetched

_MOLMOSPACES_BUCKET = "mujoco-thor-resources"


@dataclass
class InventoryRun:
    inventory: Inventory
    files: list[Path]


def inventory_assets(
    library: PathLike | None = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    *,
    exclude: Sequence[str] = (),
    deep: bool = False,
) -> InventoryRun:
    """Audits a tree, one library or "demo", by default the workspace's assets, and writes it up."""
    from audit.demo import demo_tree
    from audit.library.inventory import take_inventory

    folder = demo_tree() if library == "demo" else Path(library) if library else workspace.tree
    globs = [exclude] if isinstance(exclude, str) else exclude
    inventory = take_inventory(folder, globs, deep, workspace.progress)
    return InventoryRun(inventory, write_inventory(inventory, workspace.folder))


def fetch_houses(
    houses: str | Sequence[str],
    *,
    dataset: str | None = None,
    source: PathLike | None = None,
    whole_library: bool = False,
    dry_run: bool = False,
    timeout_s: float = 30,
    tell: Tell = DEFAULT_WORKSPACE.tell,
) -> "Fetched":
    """Downloads houses and their objects, from MolmoSpaces or a mirror, to where scans look."""
    from audit.fetch.catalogue import parse_request
    from audit.fetch.transfer import Mirror
    from audit.mjcf.trees import fetched_tree

    names = [houses] if isinstance(houses, str) else houses
    requests = [parse_request(name, dataset) for name in names]
    try:
        from molmospaces_resources import R2RemoteStorage

        from audit.fetch.fetching import Fetcher
    except ImportError as error:
        raise AuditError('audit fetch needs the extra `fetch`: pip install ".[fetch]"') from error
    place = R2RemoteStorage(_MOLMOSPACES_BUCKET).base_url if source is None else str(source)
    fetcher = Fetcher(Mirror(place, timeout_s), fetched_tree(), tell)
    return fetcher.fetch(requests, whole_library, dry_run)
