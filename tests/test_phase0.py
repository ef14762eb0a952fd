import json
from xml.etree.ElementTree import SubElement

from audit.demo.home import build_home
from audit.phase0 import answers
from audit.phase0.census import Census
from audit.phase0.contradictions import find_contradictions


def test_the_answers_follow_the_files(cli, demo, tmp_path):
    census = Census()
    census.add(demo.manifest)
    assert "no object" in answers.states(census, None).answer
    assert answers.humans([tmp_path]).answer.startswith("No")
    assert not any("laundry" in each.assumed for each in find_contradictions(census, None, None))

    home = build_home()
    home.plan["rooms"][4]["roomType"] = "Bedroom"
    cup = next(body for body in home.metadata if body.startswith("cup"))
    SubElement(SubElement(home.document, "custom"), "numeric", name=f"{cup}_dirty", data="1")
    xml = home.write(tmp_path / "tree")
    model = '<mujoco><worldbody><body><joint name="j"/><geom size="1"/></body></worldbody></mujoco>'
    for name in ("humans_rocketbox", "arm"):
        (tmp_path / "tree/robots" / name).mkdir(parents=True)
        (tmp_path / "tree/robots" / name / "model.xml").write_text(model)
    result = json.loads(cli("phase0", xml, "--json").stdout)

    states, toggle, humans, robots, speed, instructions = result["answers"]
    assert "dirty" in states["answer"] and "Toaster" in toggle["answer"]
    assert humans["answer"] == "Yes."
    assert "rby1" in robots["answer"] and "franka" in robots["answer"]
    assert any(line.startswith("arm/model.xml: 1 joints") for line in robots["evidence"])
    assert "0.625 m/s in simulation" in speed["answer"]
    assert (speed["standing"], instructions["standing"]) == ("measured here", "documented upstream")
    assumed = [each["assumed"] for each in result["contradictions"]]
    assert "A house has a laundry." in assumed and "Objects have no states." in assumed
    out = tmp_path / "audit-out"
    for file in ("phase0.md", "report/index.html"):
        assert all(answer["question"] in (out / file).read_text() for answer in result["answers"])
    assert (out / "asset_inventory.json").exists() and (out / "calibration.json").exists()
