"""An imported asset is, to MuJoCo, what it was alone, whatever the house's settings."""

from xml.etree.ElementTree import fromstring, tostring

import mujoco
import numpy as np
import pytest

from audit import AuditError
from audit.stage.importing import import_asset, read_asset

ASSET = """<mujoco><compiler meshdir="meshes" eulerseq="zyx"/>
<default><joint range="0 90"/>
  <default class="solid"><geom type="box" group="4"/></default></default>
<asset><mesh file="wedge.obj"/><material name="wood" rgba=".6 .4 .2 1"/></asset>
<worldbody><body name="chest"><freejoint/>
  <geom class="solid" size=".2 .1 .3" euler="10 20 30" material="wood"/>
  <site name="Receptacle_0" size=".1"/>
  <body name="lid" pos="0 .2 0" axisangle="1 0 0 45"><joint name="hinge"/>
    <geom type="mesh" mesh="wedge"/></body>
  <body><joint type="slide" range="0 .3"/><geom size=".05"/></body>
</body></worldbody>
<contact><exclude body1="chest" body2="lid"/></contact></mujoco>"""
HOUSES = [
    "<mujoco/>",
    """<mujoco><compiler angle="radian" inertiagrouprange="0 0" autolimits="false"/>
    <default><geom contype="0" density="5" type="capsule"/><mesh scale="2 2 2"/>
      <default class="solid"><geom group="1"/></default></default>
    <asset><material name="wood"/></asset><worldbody><body name="lid"/></worldbody></mujoco>""",
]


@pytest.fixture
def chest(tmp_path):
    (tmp_path / "meshes").mkdir()
    (tmp_path / "meshes/wedge.obj").write_text(
        "v 0 0 0\nv .1 0 0\nv 0 .2 0\nv 0 0 .3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
    )
    (tmp_path / "chest.xml").write_text(ASSET)
    return tmp_path / "chest.xml"


@pytest.mark.parametrize("text", HOUSES)
def test_two_copies_are_each_the_asset(chest, text):
    house, asset, alone = (
        fromstring(text),
        read_asset(str(chest)),
        mujoco.MjModel.from_xml_path(str(chest)),
    )
    import_asset(house, asset, "chest_ab_1_0_4", (1, 0, 0))
    second = import_asset(house, asset, "chest_ab_2_0_4", (2, 0, 0), movable=True)
    model = mujoco.MjModel.from_xml_string(tostring(house, "unicode"))
    assert (model.nmesh, model.nexclude, model.njnt) == (1, 2, 5)
    assert second.name_map["bodies"]["chest_ab_2_1_4"] == "lid"
    for field in ("geom_size", "geom_quat", "geom_type", "geom_contype", "geom_group", "body_mass"):
        assert np.allclose(getattr(model, field)[-3:], getattr(alone, field)[-3:]), field
    for field in ("jnt_range", "jnt_limited", "body_quat"):
        assert np.allclose(getattr(model, field)[-2:], getattr(alone, field)[-2:]), field


def test_an_asset_that_will_not_load_is_named(chest):
    (chest.parent / "meshes/wedge.obj").unlink()
    with pytest.raises(AuditError, match=r"chest\.xml.*wedge\.obj"):
        read_asset(str(chest))
