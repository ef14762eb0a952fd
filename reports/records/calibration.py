"""The records of a drive, of `calibration.json` and of `episodes.json`."""

from typing import Literal

from msgspec import Struct

from navmesh import Robot

Pace = Literal["molmospaces", "holonomic"]
Verb = Literal["MOVE_TO", "OPEN", "CLOSE", "PICK", "PLACE", "TOGGLE"]
Basis = Literal["simulated", "assumed", "measured by the user"]


class Drive(Struct):
    """A drive in physics. `trajectory` has rows of [t, x, y, yaw], and `contacts` objects' ids.

    `cause` says why it did not arrive or did touch something. `notes` tell of other poses tried.
    `joint_values` were open all the way.
    """

    house: str
    start: str
    goal: str
    pace: Pace
    base: str
    arrived: bool
    duration_s: float
    distance_m: float
    geodesic_m: float | None
    mean_speed_mps: float
    peak_speed_mps: float
    contacts: list[str]
    cause: str | None
    notes: list[str]
    goal_pose: tuple[float, float, float]
    trajectory: list[tuple[float, float, float, float]]
    joint_values: dict[str, float] = {}


class BaseSpeed(Struct):
    """On open floor. `profile` has rows of [t, m/s, rad/s] for 5 m and two right angles."""

    label: str
    base: str
    pace: Pace
    cruise_mps: float
    turn_radps: float
    settling_s: float
    reference_drive_s: float
    profile: list[tuple[float, float, float]]


class Sample(Struct):
    """One calibration drive. `distance_m` and `turn_rad` are those of its planned route."""

    house: str
    start: str
    goal: str
    geodesic_m: float
    distance_m: float
    turn_rad: float
    duration_s: float
    predicted_s: float
    held_out: bool


class Mishap(Struct):
    house: str
    start: str
    goal: str
    cause: str


class Drives(Struct):
    """`samples` are the clean drives, and `mishaps` the rest."""

    count: int
    arrived: int
    with_contact: int
    samples: list[Sample]
    mishaps: list[Mishap]


class TimingModel(Struct):
    """Seconds = intercept_s + the sum of each coefficient times its feature of the planned route.

    `held_out_error` is the mean absolute error, as a share of the time, on held-out drives.
    """

    pace: Pace
    intercept_s: float
    coefficients: dict[str, float]
    fitted_on: int
    held_out: int
    held_out_error: float
    held_out_error_without_slowing: float | None = None


class VerbTime(Struct):
    """`seconds` is null for MOVE_TO when the timing model gives it trip by trip."""

    seconds: float | None
    basis: Basis


class Spread(Struct):
    min: float
    p10: float
    median: float
    p90: float
    max: float


class Outlook(Struct):
    """How a grade's episodes come out under one set of times per verb.

    Chores are counted in base tasks.
    `best_chores` and `best_base_tasks` are the shortest and longest settings that put 90% inside
    the window, or null if none does; `best_share` is the most that any number of base tasks
    reaches, at `closest_base_tasks`.
    """

    times: str
    duration_s: Spread
    share_inside: float
    navigation_share: float
    best_chores: tuple[int, int] | None
    best_base_tasks: tuple[int, int] | None
    best_share: float
    durations_s: list[float]
    closest_chores: int | None = None
    closest_base_tasks: int | None = None


class Grade(Struct):
    """`house` is null for all houses together. With no episodes, `outlooks` is empty.

    The first outlook is the main one. `chance_of_finishing` is at the calibration's `success_rate`.
    """

    grade: Literal["L1", "L2", "L3"]
    house: str | None
    window_s: tuple[float, float]
    base_task_window: tuple[int, int]
    episodes: int
    base_tasks: Spread | None
    chance_of_finishing: float | None
    outlooks: list[Outlook]
    sentence: str


class Calibration(Struct):
    """`grades` is for all houses together, and `house_grades` for each."""

    schema_version: int
    seed: int
    robot: Robot
    houses: list[str]
    base_speed: BaseSpeed
    drives: Drives
    timing_model: TimingModel
    verb_times: dict[str, VerbTime]
    success_rate: float
    grades: list[Grade]
    house_grades: list[Grade]


class Subgoal(Struct):
    """One base task. The robot stands at `pose` for it, after `navigation_s` of driving."""

    phase: Literal["chore", "query"]
    verb: Verb
    arguments: list[str]
    text: str
    pose: tuple[float, float, float]
    navigation_s: float


class Episode(Struct):
    """`planted` says where each thing of the query is hidden while the robot watches."""

    house: str
    task: str
    verdict: str
    grade: str
    request: str
    start: str
    planting_s: float
    planted: dict[str, str]
    chores: int
    duration_s: float
    subgoals: list[Subgoal]


class Episodes(Struct):
    schema_version: int
    template_version: int
    seed: int
    episodes: list[Episode]
