"""What the files say that a root body is: its metadata, the library, annotations and its name."""

import re
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from audit.mjcf.roots import is_unnamed
from audit.scene.sidecars import Entry
from audit.words.type_words import Hints, camel_case, label_of, type_hints, type_of_category
from reports.records.objects import TypeSource

Source = Literal["thor", "objaverse", "custom", "unknown"]

# <lemma>_<hash or uid>_<count>_0_<room>
_RELEASED = re.compile(r"(?P<lemma>.*)_(?P<hash>[0-9a-f]{32})_(?P<count>\d+)_\d+_(?P<room>\d+)")
# The converter's earlier names: Fridge|2|0, Cup|surface|2|15.
_PIPED = re.compile(r"(?P<lemma>[A-Za-z]+)\|(?:surface\|)?(?P<room>\d+)\|(?P<count>\d+)[|\d]*")
# The asset id of a part of an iTHOR scene: its name in Unity, and a hash.
_FIXTURE_ID = re.compile(r"(.*)_[0-9a-f]{8}")
_SOURCES: dict[str | None, Source] = {
    "thor_obj": "thor",
    "objaverse_obj": "objaverse",
    "custom_obj": "custom",
}
ROOM_BODY = re.compile(r"room[_|](\d+)", re.IGNORECASE)


class Identity(NamedTuple):
    """`stem` and `number` make its instance id. `room` is the room number in its name.

    Where no file states the type, `type` is a mere label, and `hints` has what the name suggests.
    A `fixture` is part of an iTHOR scene, which marks every receptacle with a site.
    """

    type: str
    type_source: TypeSource
    hints: Hints
    fixture: bool
    asset_id: str | None
    source: Source
    stem: str
    number: int
    room: str | None

    @property
    def is_stated(self) -> bool:
        return self.type_source in ("metadata", "library", "annotations")

    @property
    def may_be_fixture(self) -> bool:
        """With no metadata, all that tells is the converter's name for it, with no room in it."""
        return self.fixture or (self.source == "thor" and not self.asset_id and not self.room)


def is_converted(body: str) -> bool:
    """Whether MolmoSpaces' converter named it, which gives each object a root body of its own."""
    return bool(_RELEASED.fullmatch(body) or _PIPED.fullmatch(body))


def untyped_uid(body: str, entry: Entry | None) -> str | None:
    """The uid of an Objaverse object whose metadata gives no category."""
    entry, released = entry or Entry(), _RELEASED.fullmatch(body)
    if entry.category or _source(body, entry) != "objaverse":
        return None
    return entry.asset_id or (released["hash"] if released else None)


def identify(
    body: str,
    entry: Entry | None,
    by_hash: Callable[[str], tuple[str, str] | None],
    categories: Mapping[str, str],
) -> Identity:
    """`by_hash` gives the THOR asset id and type for a hash. `categories` are by Objaverse uid."""
    released = _RELEASED.fullmatch(body)
    match = released or _PIPED.fullmatch(body)
    lemma, entry = match["lemma"] if match else body, entry or Entry()
    source, asset_id, category = _source(body, entry), entry.asset_id or None, entry.category or ""
    fixture = _FIXTURE_ID.fullmatch(category)
    is_id = fixture or (category == asset_id and re.search(r"\d", category))
    kind = "" if is_id else camel_case(category.removeprefix("Obja"))
    type_source: TypeSource = "metadata"
    if source == "objaverse":
        if released:
            asset_id, lemma = asset_id or released["hash"], lemma.removeprefix("obja")
        if not kind:
            kind, type_source = type_of_category(categories.get(asset_id or "", "")), "annotations"
    elif released and not (kind and asset_id) and (known := by_hash(released["hash"])):
        asset_id = asset_id or known[0]
        if not kind and not _FIXTURE_ID.fullmatch(known[1]):
            kind, type_source = known[1], "library"
    hints = Hints()
    if not kind:
        name = fixture[1] if fixture else category if is_id else lemma
        # ProcTHOR's object ids start with the type. Holodeck's start with "small94".
        named, by_id = type_hints(name), type_hints((entry.object_id or "").split("|")[0])
        hints = Hints(named.plain + (() if is_id else by_id.plain), named.loose)
        label = "" if is_unnamed(body) else label_of(name)
        # A released lemma is a real word for the thing. Any other name is only a label.
        kind, type_source = (
            label or "Object",
            "name" if match and label and not is_id else "unknown",
        )
    if source == "objaverse":
        stem = f"{(*hints.plain, kind)[0].lower()}_{(asset_id or body)[:6]}"
    else:
        stem = asset_id or (f"{lemma}_{released['hash'][:6]}" if released else lemma)
    return Identity(
        type=kind,
        type_source=type_source,
        hints=hints,
        fixture=bool(fixture),
        asset_id=asset_id,
        source=source,
        stem=re.sub(r"[^\w.-]+", "_", stem),
        number=max(int(match["count"]) - bool(released), 0) if match else 0,
        # Holodeck writes 0 wherever a thing stands, and ProcTHOR has no room 0.
        room=str(int(match["room"])) if match and int(match["room"]) else None,
    )


def _source(body: str, entry: Entry) -> Source:
    if entry.object_enum in _SOURCES:
        return _SOURCES[entry.object_enum]
    if (entry.category or "").startswith("Obja") or (
        body.startswith("obja") and _RELEASED.fullmatch(body)
    ):
        return "objaverse"
    return "thor" if is_converted(body) else "unknown"
