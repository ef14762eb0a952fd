"""The names of the files in an output folder."""

HOUSES = "houses.csv"
INVENTORY = "asset_inventory.json"
CALIBRATION = "calibration.json"
EPISODES = "episodes.json"
PHASE0 = "phase0.json"
PHASE0_TEXT = "phase0.md"
SPLIT = "split.json"
FURNISHED = "furnished"

# In a house's folder.
MANIFEST = "scene_manifest.json"
DEEP_FINDINGS = "findings.json"
OWN_TASKS = "tasks.json"
FAILED = ".failed"
EXPORT = "export"
EXPORTS_WITH_IDS = ("poses.csv", "costs.csv", "house.geojson", "solids.obj", "solids.glb")
