"""Every finding's code, its usual severity, and what to do about it.

`info` is for what nearly every MolmoSpaces house has, so that the rest stands out.
"""

from reports.records.verdicts import Finding, Severity

CODES: dict[str, tuple[Severity, str]] = {
    "room-unreachable": (
        "error",
        "Leave the room out of episodes, or try `--without` the blocker.",
    ),
    "no-free-floor": ("error", "Check the robot's radius and the scene's units."),
    "object-outside": ("error", "Do not use this object; put it back or remove it."),
    "floor-unknown": ("error", "Give the scene room meshes, a floor or walls."),
    "room-mesh-missing": ("error", "Restore the mesh: the room's shape is not from the MJCF."),
    "mujoco-refuses": ("error", "Mend the file, or use a MuJoCo version that loads it."),
    "room-tight": ("warning", "It is reachable at N0; drive there before you use it at N1."),
    "joint-blocked": ("warning", "Do not ask for it to be opened, or move the blocker."),
    "joint-constrained": (
        "warning",
        "Remove what holds it, or do not ask for it to be opened.",
    ),
    "joint-overlaps": ("info", "Poses stop it short of the overlap, if it is open by then."),
    "floor-drop": ("warning", "The robot is kept off it, and cannot use what stands there."),
    "robot-in-scene": ("warning", "Move or remove it before you simulate your own robot there."),
    "duplicate": ("info", "Use the one that has an address."),
    "joint-unlimited": ("warning", "Give it a range: its open value is assumed."),
    "joint-unmodelled": ("warning", "Do not rely on it: it has no poses."),
    "opened-without-ref": ("warning", "Do not rely on its closed value: the part was moved open."),
    "receptacle-unreachable": ("warning", "Do not use it as a target for this robot."),
    "receptacle-unowned": (
        "warning",
        "Put the site in the body of the furniture that it belongs to.",
    ),
    "object-sunk": ("warning", "Do not pick this object: it may be stuck or be thrown out."),
    "no-collider": ("warning", "The robot and objects pass through it; do not place things on it."),
    "flat-mesh": ("warning", 'Give the mesh inertia="shell" or remove it before you simulate.'),
    "file-missing": ("warning", "Restore the file before you render or load the house in MuJoCo."),
    "unnamed": ("warning", "Name it: its address only lasts while it stays where it is."),
    "variants-differ": ("warning", "Simulate the same variant that you scanned."),
    "joints-lost": ("warning", "Treat it as rigid here, whatever the library says."),
    "object-dropped": ("warning", "Add it to the scene yourself if a task needs it."),
    "metadata-stale": ("warning", "Take bodies and joints from the manifest, not the metadata."),
    "rigid-variant": ("info", "Do not ask for it to be opened."),
    "pickup-unreachable": ("info", "Move it before you ask for it to be picked up."),
    "room-types-unknown": ("info", "Put the house JSON beside the scene to have room types."),
}


def finding(code: str, subject: str, message: str, usual: bool = False) -> Finding:
    severity, advice = CODES[code]
    return Finding(code, "info" if usual else severity, subject, message, advice)
