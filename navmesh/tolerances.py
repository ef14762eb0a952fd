"""Every tolerance of the navmesh, in metres.

OUTLINE_M + SIMPLIFY_M + GRID_M + SQUEEZE_M bounds how far the navmesh can come inside the robot's
radius (0.8 mm; the promise is 1 mm). ARC_M + CURVE_M bounds how much it gives away (6 mm; the
promise is 10 mm).
"""

# A slice stops gaining corners when the next would add less than this.
OUTLINE_M = 1e-4
# Boundary corners that bend less than this are dropped, so a wall of many pieces is one edge.
SIMPLIFY_M = 2e-4
# Navmesh vertices lie on this grid, so a stored navmesh is the baked one, bit for bit.
GRID_DIGITS = 4
GRID_M = 10.0**-GRID_DIGITS
# The polygon drawn round a corner's arc lies outside it, by at most this.
ARC_M = 4e-3
# The same, beside a gap that the disk only just passes.
FINE_ARC_M = 1e-4
# A gap that fits the disk with less than this to spare on each side leaves a slit too thin to
# survive rounding, so its sides are grown by this much less.
SQUEEZE_M = 4e-4
# The polytope drawn round a sphere, capsule or cylinder lies outside it, by at most this.
CURVE_M = 2e-3
# Far above rounding error and far below anything physical: decides touching and grazing.
GRAZE_M = 1e-6
# Free space smaller than a fingertip is an artefact of near-coincident edges, not an island.
SLIVER_M2 = 1e-4
# A smaller pocket off the main island is a spot that the robot could only be lowered into. Kept, it
# would attract poses and snaps that no path leads to.
SCRAP_M2 = 0.05
