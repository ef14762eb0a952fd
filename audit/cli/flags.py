"""The arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

DEFAULT_OUT = Path("audit-out")


class Doors(StrEnum):
    AS_IS = "as-is"
    OPEN = "open"
    CLOSED = "closed"


class Paces(StrEnum):
    MOLMOSPACES = "molmospaces"
    HOLONOMIC = "holonomic"


_KINDS = (
    "A name (val_640), a range (val_0..99), a split (procthor-10k-val), an MJCF file, a manifest,"
    " or demo."
)
Houses = Annotated[list[str], Argument(metavar="HOUSE...", help=_KINDS)]
OneHouse = Annotated[
    str, Argument(metavar="HOUSE", help="A name (val_640), an MJCF file, a manifest, or demo.")
]
Start = Annotated[str, Argument(metavar="FROM", help="An address, a room, an instance id, or x,y.")]
Goal = Annotated[str, Argument(metavar="TO", help="The same.")]
Assets = Annotated[
    Path | None,
    Option(
        "--assets",
        metavar="DIR",
        help="The MolmoSpaces tree. Default: MLSPACES_ASSETS_DIR, then MolmoSpaces' own places.",
    ),
]
Out = Annotated[Path, Option("--out", metavar="OUT", help="The output folder.")]
Dataset = Annotated[
    str | None, Option("--dataset", help="The data set, if several have the house.")
]
RobotName = Annotated[
    str | None, Option("--robot", help="rby1 (the default), franka, or a TOML file.")
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
DoorsOption = Annotated[
    Doors, Option("--doors", help="What if the doors between rooms were open, or closed.")
]
Without = Annotated[
    list[str] | None, Option("--without", metavar="ID...", help="What if these objects were gone.")
]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", min=1, help="Houses at a time. Default: every core.")
]
Timeout = Annotated[
    float | None,
    Option(
        "--timeout",
        min=0.1,
        max=86_400,
        metavar="SECONDS",
        help="For each house. Default: 300 in a batch, and more for many drives.",
    ),
]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")
]
Durations = Annotated[
    Path | None,
    Option("--durations", metavar="FILE", help="A CSV of your own times: verb, seconds."),
]
TaskFiles = Annotated[
    list[Path] | None, Option("--tasks", metavar="FILE", help="A TOML file of your own tasks.")
]
PaceOption = Annotated[Paces, Option("--pace", help="How the base's targets move.")]
RobotModel = Annotated[
    Path | None,
    Option(
        "--robot-model",
        metavar="FILE",
        help="Your robot's MJCF, with base_x, base_y and base_theta.",
    ),
]
Seed = Annotated[int, Option("--seed", min=0, help="The same seed gives the same result.")]
