"""Points, in metres in MuJoCo's world frame."""

XY = tuple[float, float]
XYZ = tuple[float, float, float]
