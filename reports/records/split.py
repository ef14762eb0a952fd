"""The record of `split.json`."""

from msgspec import Struct


class Split(Struct):
    """`sets` has each set's houses, as their folders in the output folder.

    `tasks` are those that every house hosts. With none, each hosts some task.
    """

    seed: int
    tasks: list[str]
    accept: str
    qualified: int
    considered: int
    sets: dict[str, list[str]]
    schema_version: int = 1
