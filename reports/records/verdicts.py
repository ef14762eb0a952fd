"""What a manifest says of a house: findings, hiding places and tasks."""

from typing import Literal

from msgspec import Struct

from reports.records.coordinates import XYZ

Severity = Literal["error", "warning", "info"]
Verdict = Literal["as-is", "add-objects", "substitute", "no", "unknown"]


class HidingPlace(Struct):
    """A place with a usable pose, which the robot can watch being filled from `watch_from`.

    `hidden_from` are the rooms from whose pose it cannot be seen. `looks_like` are the other closed
    places in its room that look the same.
    """

    place: str
    volume: str
    kinds: list[Literal["closed", "other-room", "look-alike", "under"]]
    room: str
    watch_from: XYZ
    hidden_from: list[str]
    looks_like: list[str]


class LookAlikes(Struct):
    """Things to pick up that share a type, but not an asset."""

    type: str
    objects: list[str]


class Asset(Struct):
    """A thing that could be added. `ways` are those in which it rests, the likeliest first.

    Each is a length, a width, a height, and what one more adds to a stack, if it stacks.
    """

    id: str
    ways: list[tuple[float, float, float, float | None]]


class Finding(Struct):
    """Something that a user of the house should know, and what to do about it."""

    code: str
    severity: Severity
    subject: str
    message: str
    advice: str


class DeepFindings(Struct):
    """`findings.json`, beside a manifest."""

    schema_version: int
    mujoco_version: str
    findings: list[Finding]


class Task(Struct):
    """`bindings` maps each role to addresses, with the rooms `ask_at` and `hand_over_at`.

    `volumes` is each place's volume, and `poses` has (x, y, yaw) to be asked at, to hand over at
    and to watch each hiding place from. `add` counts the missing things by type, and `assets` has,
    for each role that lacks some, one that fits. `remove` would pass for the task's things.
    """

    task: str
    verdict: Verdict
    reason: str
    bindings: dict[str, list[str]] = {}
    volumes: dict[str, str] = {}
    poses: dict[str, XYZ] = {}
    add: dict[str, int] = {}
    substitutes: dict[str, str] = {}
    assets: dict[str, str] = {}
    remove: list[str] = []


class OwnTasks(Struct):
    """`tasks.json`: the verdicts on the user's own tasks, for the manifest with this checksum."""

    schema_version: int
    manifest_sha256: str
    tasks: list[Task]
