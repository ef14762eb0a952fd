"""`audit assets`."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Annotated

import typer

import audit
from audit.cli import flags
from audit.cli.output import show, show_json, show_table, tell
from audit.cli.parsing import workspace
from reports.files.text import count

if TYPE_CHECKING:
    from reports.records.inventory import Inventory, Toggle

_MOST_FAULTS = 10


def assets(
    folder: Annotated[
        str | None,
        typer.Argument(
            metavar="[DIR]",
            help="A tree, objects/thor, objects/objaverse, your own library, or demo.",
        ),
    ] = None,
    tree: flags.Assets = None,
    out: flags.Out = flags.DEFAULT_OUT,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Leave out these folders. May be given more than once."),
    ] = None,
    deep: Annotated[
        bool, typer.Option("--deep", help="Also load each asset in MuJoCo and check its meshes.")
    ] = False,
    as_json: flags.AsJson = False,
) -> None:
    """Audit an asset library: what opens, what is in stock, and which states it can express."""
    run = audit.inventory_assets(folder, workspace(out, tree), exclude=exclude or (), deep=deep)
    inventory = run.inventory
    if as_json:
        show_json(inventory)
    else:
        for section in (_types, _stock, _states, _toggles, _faults):
            section(inventory)
    for line in (*inventory.notes, *(f"Wrote {file}" for file in run.files)):
        tell(line)


def _table(title: str, header: list[str], rows: list[list[object]]) -> None:
    if rows:
        show(f"\n{title}")
        show_table(header, rows)


def _span(low: float, high: float) -> str:
    return f"{low:g}" if low == high else f"{low:g} to {high:g}"


def _types(inventory: "Inventory") -> None:
    sources = Counter(asset.source for asset in inventory.assets)
    parts = (
        ", ".join(f"{number:,} {source}" for source, number in sources.items()) or "none on disk"
    )
    show(f"{count(sources.total(), 'asset')} ({parts}) of {count(len(inventory.types), 'type')}.")
    if inventory.partial:
        show("This is only part of THOR's library: any type may be mixed in the whole.")
    for title, articulation in (
        ("Mixed types, which open in some houses and not in others", "mixed"),
        ("Types that always have joints", "always"),
        ("Types with joints in all their assets here", "unknown"),
    ):
        _table(
            title,
            ["Type", "Articulated", "Rigid", "Joints", "Each"],
            [
                [t.type, t.articulated, t.rigid, t.joints, _span(t.min_joints, t.max_joints)]
                for t in inventory.types
                if t.articulation == articulation and t.articulated
            ],
        )
    rigid = sum(bool(t.rigid) and not t.articulated for t in inventory.types)
    label = "Rigid in all their assets here" if inventory.partial else "Never articulated"
    show(f"\n{label}: {count(rigid, 'type')}.")


def _stock(inventory: "Inventory") -> None:
    _table(
        "Stock by room",
        ["Room", "Types", "Assets", "To pick up", "Places", "Places that close"],
        [
            [
                *(room.room, room.types, room.assets),
                *(sum(room.pick_up.values()), sum(room.places.values())),
                ", ".join(f"{kind} {number}" for kind, number in room.closed.items()) or "none",
            ]
            for room in inventory.rooms
        ],
    )
    _table(
        "Objaverse's household groups",
        ["Group", "Assets", "Downloaded", "Most common"],
        [
            [
                *(group.group, group.assets, group.downloaded),
                ", ".join(f"{name} {n}" for name, n in list(group.categories.items())[:4]),
            ]
            for group in inventory.objaverse_groups
        ],
    )


def _states(inventory: "Inventory") -> None:
    types = defaultdict[tuple[str, str], list[str]](list)
    for row in inventory.states:
        stands_in = (row.state, row.carrier) == ("toggled", "joint")
        types[row.state, f"{row.carrier}, as a stand-in" if stands_in else row.carrier].append(
            row.type
        )
    _table(
        "States",
        ["State", "Carried by", "Types"],
        [
            [*key, ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")]
            for key, names in sorted(types.items())
        ],
    )


def _toggles(inventory: "Inventory") -> None:
    by_type = defaultdict[str, list["Toggle"]](list)
    for toggle in inventory.toggles:
        by_type[toggle.type].append(toggle)
    _table(
        "Stand-ins for TOGGLE",
        ["Type", "Assets", "Example joint", "Off", "On past"],
        [
            [
                *(kind, len({toggle.asset for toggle in toggles}), toggles[0].joint),
                f"{toggles[0].off:g}",
                f"{toggles[0].threshold:g} {'m' if toggles[0].kind == 'slide' else 'rad'}",
            ]
            for kind, toggles in sorted(by_type.items())
        ],
    )


def _faults(inventory: "Inventory") -> None:
    faulty = [asset for asset in inventory.assets if asset.faults]
    codes = Counter(fault.code for asset in faulty for fault in asset.faults)
    tally = ", ".join(f"{number:,} {code}" for code, number in codes.most_common())
    show(f"\nFaults in {count(len(faulty), 'asset')}: {tally}." if faulty else "\nNo faults.")
    for asset in faulty[:_MOST_FAULTS]:
        show(f"  {asset.id}: {asset.faults[0].message}")
