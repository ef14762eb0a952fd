"""What MolmoSpaces has released, and which of it a user's words ask for."""

import re
from typing import NamedTuple

from navmesh import AuditError

# A house's files all start with its name: val_4.xml, val_4_assets, FloorPlan1_physics.xml.
HOUSE_NAME = re.compile(r"(train_|val_|test_|FloorPlan)([0-9]+)")
_NAME_OR_RANGE = re.compile(
    rf"{HOUSE_NAME.pattern}(?:\.\.(?:\1)?([0-9]+)|(?:_physics)?(?:_ceiling)?)"
)

_SCENE_DATES = {
    "ithor": "20251217",
    "procthor-10k-train": "20251122",
    "procthor-10k-val": "20251217",
    "procthor-10k-test": "20251121",
    "procthor-objaverse-train": "20251205",
    "procthor-objaverse-val": "20251205",
    "holodeck-objaverse-train": "20251217",
    "holodeck-objaverse-val": "20251217",
}
# By folder in a tree.
VERSIONS = {
    "objects/thor": "20251117",
    "objects/objaverse": "20260131",
    "objects/objathor_metadata": "20260129",
    **{f"scenes/{name}": f"{date}_with_occupancy" for name, date in _SCENE_DATES.items()},
}


class Request(NamedTuple):
    """With no `numbers`, the whole data set."""

    text: str
    dataset: str
    prefix: str = ""
    numbers: range | None = None

    def wants(self, prefix: str, number: int) -> bool:
        return self.numbers is None or (prefix == self.prefix and number in self.numbers)


def parse_request(text: str, dataset: str | None) -> Request:
    """A bare `val_4` is ProcTHOR-10k's."""
    if text in _SCENE_DATES:
        return Request(text, text)
    named, _, name = text.rpartition("/")
    if not (match := _NAME_OR_RANGE.fullmatch(name)):
        raise AuditError(
            f"Cannot fetch '{text}'. Give a name (val_640, FloorPlan1), a range (val_0..99) or a "
            f"data set: {', '.join(_SCENE_DATES)}."
        )
    prefix, first, last = match.groups()
    usual = "ithor" if prefix == "FloorPlan" else f"procthor-10k-{prefix[:-1]}"
    dataset = named or dataset or usual
    if dataset not in _SCENE_DATES:
        raise AuditError(f"No data set '{dataset}'. There are: {', '.join(_SCENE_DATES)}.")
    return Request(name, dataset, prefix, range(int(first), int(last or first) + 1))
