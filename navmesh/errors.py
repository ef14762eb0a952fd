"""The exceptions that a caller can cause."""


class AuditError(Exception):
    """Base of every error that bad input or an impossible request raises."""


class OffMeshError(AuditError, ValueError):
    """A point is not a place where the robot can be, nor close to one."""


class NoPathError(AuditError):
    """Two places are not connected for this robot."""
