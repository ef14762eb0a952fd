"""The robot's dimensions and limits."""

import math

import msgspec

from navmesh.errors import AuditError

# Wide enough for any indoor robot, and narrow enough to catch centimetres typed for metres.
_RANGES = {
    "radius_m": (0.01, 3.0),
    "footprint_m": (0.01, 6.0),
    "step_m": (0.0, 1.0),
    "height_m": (0.02, 5.0),
    "reach_m": (0.01, 3.0),
    "open_reach_m": (0.01, 3.0),
    "open_threshold": (0.01, 1.0),
    "shoulder_m": (0.0, 5.0),
    "reach_height_m": (0.0, 5.0),
    "eye_m": (0.01, 5.0),
    "mass_kg": (0.1, 5000.0),
    "speed_mps": (0.01, 10.0),
    "accel_mps2": (0.01, 20.0),
    "turn_radps": (0.01, 10.0),
}


class Robot(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A mobile manipulator. Heights are above the floor. The defaults are RB-Y1's."""

    name: str = "rby1"
    radius_m: float = 0.35
    footprint_m: tuple[float, float] = (0.70, 0.61)
    step_m: float = 0.03
    height_m: float = 1.5
    reach_m: float = 0.70
    open_reach_m: float = 1.0
    open_threshold: float = 0.67
    shoulder_m: tuple[float, float] = (0.7, 1.37)
    reach_height_m: tuple[float, float] = (0.0, 1.9)
    eye_m: float = 1.5
    mass_kg: float = 170.0
    speed_mps: float = 1.0
    accel_mps2: float = 1.0
    turn_radps: float = 1.25

    def __post_init__(self) -> None:
        for key, (low, high) in _RANGES.items():
            value = getattr(self, key)
            numbers = value if isinstance(value, tuple | list) else [value]
            if not all(low <= number <= high for number in numbers):
                raise AuditError(f"{key} is {value}, but must be from {low:g} to {high:g}.")
        if self.step_m >= self.height_m:
            raise AuditError(f"step_m ({self.step_m}) must be below height_m ({self.height_m}).")
        for key in ("shoulder_m", "reach_height_m"):
            low, high = getattr(self, key)
            if low > high:
                raise AuditError(f"{key} is [{low}, {high}], but the lower height comes first.")

    @property
    def half_footprint_m(self) -> tuple[float, float]:
        return self.footprint_m[0] / 2, self.footprint_m[1] / 2

    @property
    def turning_radius_m(self) -> float:
        """How far the footprint's corners are from its centre."""
        return math.hypot(*self.half_footprint_m)


ROBOTS = {
    "rby1": Robot(),
    "franka": Robot(
        name="franka",
        radius_m=0.36,
        footprint_m=(0.50, 0.50),
        open_reach_m=0.70,
        open_threshold=0.15,
        shoulder_m=(0.4, 1.9),
        mass_kg=165.0,
    ),
}
