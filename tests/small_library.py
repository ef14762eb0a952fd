"""A THOR library of a few assets, each given as the geoms of its one body, Y-up."""

import json


def library(tree, **geoms):
    root = tree / "objects/thor"
    for asset, text in geoms.items():
        (root / asset).mkdir(parents=True)
        (root / asset / f"{asset}.xml").write_text(
            f'<mujoco><worldbody><body name="{asset}"><freejoint/>{text}</body>'
            "</worldbody></mujoco>"
        )
    types = {asset: asset.rpartition("_")[0] for asset in geoms}
    (root / "asset_id_to_object_type.json").write_text(json.dumps(types))
    return tree
