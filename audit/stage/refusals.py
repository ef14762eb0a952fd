"""Why a thing cannot lie at one spot."""

from enum import Enum
from typing import NamedTuple


class Why(Enum):
    """In the order of the checks, so that the last is the nearest miss."""

    TOO_BIG = "it is too long or too wide"
    NO_STACK = "one does not stay on another"
    NO_ROOM = "there is no room for it"
    FAR = "no spot for it is within reach of free floor"
    NO_SUPPORT = "nothing there would hold it up"
    ASTRAY = "it would not lie as asked"
    UNSTEADY = "it would not stay put"
    RESTLESS = "it would be upset by what has not settled in the house's file"
    TOO_HEAVY = "it is too heavy for what it would lie on"
    IN_THE_WAY = "it would be in the way of a door or a drawer"
    BLOCKS_ROBOT = "it would be in the robot's way"
    HIDES = "it would hide a thing that was placed before"
    UNREACHED = "the robot could not reach it"
    UNSEEN = "the robot could not see it"
    TRAPPED = "it could not be lifted in or out"
    REJECTED = "`accept` took no pose"


class Refusal(NamedTuple):
    """`blocker` is the object to blame, if there is one."""

    why: Why
    blocker: int | None = None

    def rank(self) -> int:
        return list(Why).index(self.why)
