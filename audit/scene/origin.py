"""The comment on the first line of an MJCF file that we wrote, which says what it was made from."""

import json
from pathlib import Path

import msgspec

_START, _END = b"<!-- Written by house-audit: ", b" -->\n"
_LONGEST_LINE = 65_536


class Origin(msgspec.Struct):
    """The original's name and asset trees. Only a stage has `staged_files`: all that it saved."""

    house: str
    trees: list[str]
    staged_files: list[str] = []

    def comment(self) -> bytes:
        # An XML comment cannot hold two hyphens in a row.
        text = json.dumps(msgspec.to_builtins(self)).replace("--", r"-\u002d")
        return _START + text.encode() + _END


def read_origin(xml: Path) -> Origin | None:
    """None for anyone else's file. One that cannot be read is reported where the house is read."""
    try:
        with xml.open("rb") as stream:
            line = stream.readline(_LONGEST_LINE)
        if not line.startswith(_START):
            return None
        return msgspec.convert(json.loads(line[len(_START) :].rpartition(b"-->")[0]), Origin)
    except (OSError, ValueError, msgspec.ValidationError):
        return None
