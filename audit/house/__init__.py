"""Questions about a manifest: what is usable, where to stand, and what a trip costs."""

from audit.house.house import House, UnreachableError, approaches
from audit.house.locations import Location

__all__ = ["House", "Location", "UnreachableError", "approaches"]
