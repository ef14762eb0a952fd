"""What a scan is asked to assume, and the TOML files that users write."""

import difflib
import re
import tomllib
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

import msgspec

from navmesh import ROBOTS, AuditError, Robot
from reports.files.disk import read_text
from reports.files.text import file_name
from reports.records.manifest import DoorState

T = TypeVar("T")


class UnknownNameError(AuditError, LookupError):
    """An address, room, robot or other name that does not exist."""


class UsageError(AuditError, ValueError):
    """Arguments that do not go together."""


def unknown_name(what: str, name: str, known: Iterable[str], where: str = "") -> UnknownNameError:
    names = {each.lower(): each for each in known}
    close = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.6)
    if close:
        hint = f"Did you mean '{names[close[0]]}'?"
    else:
        hint = (
            "Choose from:"
            f" {', '.join(list(names.values())[:16])}{', ...' if len(names) > 16 else '.'}"
        )
    return UnknownNameError(f"No {what} '{name}'{f' in {where}' if where else ''}. {hint}")


class ByAddress(dict[str, T]):
    """`table[address]` also takes another letter case. `in` and `get` are exact."""

    def spelled(self, address: str) -> str | None:
        """The address as the manifest has it, or None if there is none like it."""
        if address in self:
            return address
        alike = [known for known in self if known.casefold() == address.casefold()]
        if len(alike) > 1:
            raise UnknownNameError(
                f"'{address}' could be {' or '.join(map(repr, alike))}. Give it in its own case."
            )
        return alike[0] if alike else None

    def __missing__(self, address: str) -> T:
        spelled = self.spelled(address) if isinstance(address, str) else None
        if spelled is None:
            raise KeyError(address)
        return self[spelled]


@dataclass(frozen=True)
class ScanOptions:
    robot: Robot = ROBOTS["rby1"]
    doors: DoorState = "as-is"
    without: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.doors not in get_args(DoorState):
            raise unknown_name("door state", self.doors, get_args(DoorState))

    @property
    def is_what_if(self) -> bool:
        return self.doors != "as-is" or bool(self.without)

    @property
    def variant(self) -> str:
        """The sub-folder that keeps this scan apart from the default one and from all others."""
        words = []
        if self.robot != ROBOTS["rby1"]:
            custom = "" if self.robot in ROBOTS.values() else f"-{_tag(self.robot)}"
            words.append(file_name(self.robot.name) + custom)
        if self.doors != "as-is":
            words.append(f"doors-{self.doors}")
        if self.without:
            words.append(f"without-{_tag(sorted(self.without))}")
        return "_".join(words)


def _tag(value: object) -> str:
    return f"{zlib.crc32(msgspec.json.encode(value)):08x}"


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text := read_text(path))
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"line (\d+)", str(error))
        line = f" The line is: {text.split(chr(10))[int(at[1]) - 1].strip()}" if at else ""
        raise AuditError(f"{path} is not valid TOML: {error}.{line}") from error


def load_robot(robot: str | Path | Robot) -> Robot:
    """A built-in robot's name, or a TOML file in which a missing key takes RB-Y1's value."""
    if isinstance(robot, Robot):  # Whole numbers become floats, as they will be when read back.
        return msgspec.convert(msgspec.to_builtins(robot), Robot)
    if str(robot).lower() in ROBOTS:
        return ROBOTS[str(robot).lower()]
    path = Path(robot).expanduser()
    if not path.suffix and not path.is_file():
        raise unknown_name("robot", str(robot), [*ROBOTS, "a TOML file"])
    values = read_toml(path)
    if not values:
        raise AuditError(f"{path} is empty. A robot file has keys such as radius_m = 0.3.")
    if list(values) == ["robot"] and isinstance(values["robot"], dict):
        values = values["robot"]
    for key in values:
        if key not in Robot.__struct_fields__:
            raise unknown_name("key", key, Robot.__struct_fields__, f"a robot file ({path})")
    try:
        return msgspec.convert({"name": path.stem} | values, Robot, strict=False)
    except (msgspec.ValidationError, AuditError) as error:
        raise AuditError(f"{path}: {str(error).replace('$.', '')}") from error
