"""What a root body is: from the metadata, else from the library's table, else from its name."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from audit.scene.sidecars import Entry
from audit.scene.vocabulary import MOUNTED, PART_WORDS, STRUCTURE, TYPE_OF_WORD

Source = Literal["thor", "objaverse", "custom", "unknown"]
TypeSource = Literal["metadata", "library", "name", "unknown"]

# <lemma>_<hash or uid>_<count>_0_<room>
_RELEASED = re.compile(r"(?P<lemma>.*)_(?P<hash>[0-9a-f]{32})_(?P<count>\d+)_\d+_(?P<room>\d+)")
# The converter's earlier names: Fridge|2|0, Cup|surface|2|15.
_PIPED = re.compile(r"(?P<lemma>[A-Za-z]+)\|(?:surface\|)?(?P<room>\d+)\|(?P<count>\d+)[|\d]*")
_SOURCES: dict[str | None, Source] = {
    "thor_obj": "thor",
    "objaverse_obj": "objaverse",
    "custom_obj": "custom",
}
ROOM_BODY = re.compile(r"room[_|](\d+)", re.IGNORECASE)


class Identity(NamedTuple):
    """`stem` and `number` make its instance id. `room` is the room number in its name."""

    type: str
    type_source: TypeSource
    asset_id: str | None
    source: Source
    stem: str
    number: int
    room: str | None


def camel_case(text: str) -> str:
    """Letters and digits only, so that it can stand in an address."""
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", text))


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*", name)]


def identify(
    body: str, entry: Entry | None, by_hash: Callable[[str], tuple[str, str] | None]
) -> Identity:
    """`by_hash` gives the THOR asset id and type for the hash in a body's name."""
    released = _RELEASED.fullmatch(body)
    match = released or _PIPED.fullmatch(body)
    lemma = match["lemma"] if match else body
    entry = entry or Entry()
    objaverse = (bool(released) and lemma.startswith("obja")) or (entry.category or "").startswith(
        "Obja"
    )
    source = _SOURCES.get(
        entry.object_enum, "objaverse" if objaverse else "thor" if match else "unknown"
    )
    asset_id, kind = entry.asset_id or None, camel_case((entry.category or "").removeprefix("Obja"))
    type_source: TypeSource = "metadata"
    if released and source == "objaverse":
        asset_id, lemma = asset_id or released["hash"], lemma.removeprefix("obja")
    elif released and not (kind and asset_id) and (known := by_hash(released["hash"])):
        asset_id = asset_id or known[0]
        kind, type_source = (kind, type_source) if kind else (known[1], "library")
    if not kind:
        named = _type_in_name(lemma) or _type_in_name((entry.object_id or "").split("|")[0])
        label = "" if body.startswith("(unnamed") else camel_case(re.sub(r"\d+", " ", lemma))[:40]
        # A released lemma is a real word for the thing. Any other name is only a label.
        kind = named or label or "Object"
        type_source = "name" if named or (match and label) else "unknown"
    if source == "objaverse":
        stem = f"{kind.lower()}_{(asset_id or body)[:6]}"
    else:
        stem = asset_id or (f"{lemma}_{released['hash'][:6]}" if released else lemma)
    count = max(int(match["count"]) - bool(released), 0) if match else 0
    room = str(int(match["room"])) if match else None
    return Identity(
        kind, type_source, asset_id, source, re.sub(r"[^\w.-]+", "_", stem), count, room
    )


def _names_a_part(word: str) -> bool:
    return len(word) == 1 or word in PART_WORDS


def _type_in_name(name: str) -> str | None:
    """The last run of words that is a type: 'kitchen_coffee_table2' is a CoffeeTable."""
    if name.lower() in TYPE_OF_WORD:
        return TYPE_OF_WORD[name.lower()]
    words = words_of(name)
    for end in range(len(words), 0, -1):
        for start in range(max(end - 3, 0), end):
            kind = TYPE_OF_WORD.get("".join(words[start:end]))
            if kind in STRUCTURE and MOUNTED.intersection(words[end:]):
                continue
            # A floor_mat is not the floor. Taken for it, it would stop blocking the robot.
            if kind and (kind != "Floor" or all(map(_names_a_part, words[end:]))):
                return kind
    return None
