import json
import re
import shutil
from itertools import pairwise
from types import SimpleNamespace

import msgspec
import pytest

import audit
from audit.calibration.durations import read_durations
from audit.calibration.run import Settings, run_calibration
from audit.tasks.spec import builtin_tasks
from tests.full_model import FullModel
from tests.small_houses import furnished


@pytest.fixture(scope="module")
def calibrated(demo):
    return run_calibration([lambda: demo], Settings(drives=24, episodes=3))


def test_every_plan_is_valid_on_real_addresses(demo, calibrated):
    episodes = calibrated[1].episodes
    assert {episode.task for episode in episodes} == {task.name for task in builtin_tasks()}
    for episode in episodes:
        held, opened = None, []
        assert 15 <= episode.planting_s <= 110
        for subgoal in episode.subgoals:
            target = subgoal.arguments[subgoal.verb == "PLACE"]
            assert demo.why_not(target) is None
            assert (
                "/" not in subgoal.text and "inst:" not in subgoal.text and "_" not in subgoal.text
            )
            if subgoal.verb == "OPEN":
                assert target not in opened and set(demo.joints[target].in_front) <= set(opened)
                opened.append(target)
            elif subgoal.verb == "CLOSE":
                assert opened.pop() == target
            elif subgoal.verb == "PICK":
                assert held is None
                held = target
                if subgoal.phase == "query":
                    volumes = {v.id: v for item in demo.objects.values() for v in item.volumes}
                    hidden_in = volumes.get(episode.planted[target])
                    assert opened == (hidden_in.requires if hidden_in else [])
            elif subgoal.verb == "PLACE":
                assert held == subgoal.arguments[0]
                assert target not in demo.joints or target in opened
                held = None
            elif subgoal.verb == "MOVE_TO":
                assert not opened


def test_episodes_have_their_grades_number_of_base_tasks(calibrated):
    windows = {"L1": (6, 9), "L2": (11, 18), "L3": (20, 26)}
    for episode in calibrated[1].episodes:
        assert windows[episode.grade][0] <= len(episode.subgoals) <= windows[episode.grade][1]
        query = [subgoal.verb for subgoal in episode.subgoals if subgoal.phase == "query"]
        if episode.task == "finish-dishes":
            assert query == ["MOVE_TO", "OPEN", "PICK", "CLOSE", "MOVE_TO", "PLACE"]
        if episode.grade == "L3":
            assert len({place.split("/")[0] for place in episode.planted.values()}) == 3


def test_the_grade_table_follows_from_the_saved_episodes(calibrated):
    calibration, saved = calibrated
    for grade in calibration.grades:
        episodes = [episode for episode in saved.episodes if episode.grade == grade.grade]
        for outlook, seconds in zip(grade.outlooks, (19.8, 14.5), strict=True):
            durations = [
                e.planting_s
                + sum(s.navigation_s + seconds * (s.verb != "MOVE_TO") for s in e.subgoals)
                for e in episodes
            ]
            inside = [grade.window_s[0] <= round(d, 1) <= grade.window_s[1] for d in durations]
            assert outlook.durations_s == pytest.approx(durations, abs=0.06)
            assert outlook.share_inside == pytest.approx(sum(inside) / len(inside), abs=0.001)
            assert f"assumed at {seconds} s" in outlook.times
        chances = [0.9 ** len(episode.subgoals) for episode in episodes]
        assert grade.chance_of_finishing == pytest.approx(sum(chances) / len(chances), abs=1e-4)


@pytest.mark.parametrize("pace", ["molmospaces", "holonomic"])
def test_travel_time_predicts_a_drive_in_a_house_that_it_was_not_fitted_on(demo, tmp_path, pace):
    other = audit.scan(furnished().write(tmp_path))
    other.calibration, _ = run_calibration([lambda: demo], Settings(pace, drives=24, episodes=1))
    trip = ("Kitchen/DiningTable_01", "Kitchen/Dresser_01/joint_00")
    assert other.travel_time(*trip) == pytest.approx(
        audit.drive(other, *trip, pace).duration_s, rel=0.05
    )
    assert other.travel_time(trip[0], trip[0]) == 0


def test_the_same_seed_gives_the_same_calibration(demo, calibrated):
    again = run_calibration([lambda: demo], Settings(drives=24, episodes=3))
    assert msgspec.json.encode(again) == msgspec.json.encode(calibrated)


def test_the_command_labels_measured_times_and_gives_a_manifest_travel_time(
    cli, demo_out, tmp_path
):
    shutil.copytree(demo_out, tmp_path / "audit-out")
    manifest = tmp_path / "audit-out/demo/demo"
    with pytest.raises(audit.AuditError, match="audit calibrate"):
        audit.load(manifest).travel_time("Kitchen", "Bedroom")
    (tmp_path / "times.csv").write_text("verb,seconds\nPICK,5\nMOVE_TO,7\n")
    words = ("--drives", 16, "--episodes", 1, "--durations", "times.csv", "--json")
    result = json.loads(cli("calibrate", "demo", *words).stdout)
    assert result == json.loads((tmp_path / "audit-out/calibration.json").read_text())
    assert result["verb_times"]["PICK"] == {"seconds": 5, "basis": "measured by the user"}
    assert result["verb_times"]["OPEN"] == {"seconds": 19.8, "basis": "assumed"}
    assert "PICK measured by the user; OPEN" in result["grades"][0]["outlooks"][0]["times"]
    episodes = json.loads((tmp_path / "audit-out/episodes.json").read_text())["episodes"]
    assert {
        s["navigation_s"] for e in episodes for s in e["subgoals"] if s["verb"] == "MOVE_TO"
    } == {7}
    assert 5 < audit.load(manifest).travel_time("Kitchen", "Bedroom") < 30


@pytest.mark.parametrize(
    "text",
    [
        "verb,seconds\nPICK,12.5\nMOVE_TO,8\n",
        "\ufeffVerb;Seconds\r\npick;12,5\r\n\r\nMove to;8\r\n;\r\n",
        "Our times\n\ntrial\tDuration (s)\tverb\n1\t12.5 s\tPICK\n2\t8\tMOVE-TO\n",
        'PICK, "12.5"\nMOVE_TO, 8',
    ],
)
def test_durations_as_people_save_them(tmp_path, text):
    (tmp_path / "times.csv").write_text(text, newline="")
    assert read_durations(tmp_path / "times.csv") == {"MOVE_TO": [8], "PICK": [12.5]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("verb,seconds\nPICKK,3\n", "Did you mean 'PICK'"),
        ("verb,seconds\nPICK,12,5\n", "line 2"),
        ("verb,seconds\nPICK,-3\n", "not a time"),
        ("verb,minutes\nPICK,0.2\n", "`seconds`"),
        ("verb,seconds\n", "no times"),
    ],
)
def test_bad_durations_name_the_cause(tmp_path, text, message):
    (tmp_path / "times.csv").write_text(text)
    with pytest.raises(audit.AuditError, match=message):
        read_durations(tmp_path / "times.csv")


def test_replayed_by_address_a_move_ends_where_the_hand_works(demo, calibrated):
    checked = 0
    for episode in calibrated[1].episodes:
        for move, then in pairwise(episode.subgoals):
            if move.verb == "MOVE_TO" and then.verb in ("PICK", "PLACE"):
                assert demo.pose(move.arguments[0]).xy == then.pose[:2]
                checked += 1
    assert checked > 20


def test_no_chore_stops_in_view_of_a_thing_that_is_hidden_in_the_open(demo, calibrated):
    episodes = [
        e for e in calibrated[1].episodes if e.task in ("finish-living-room", "finish-towels")
    ]
    assert episodes
    for episode in episodes:
        (point,) = (demo.pose(volume).point for volume in episode.planted.values())
        chores = [subgoal for subgoal in episode.subgoals if subgoal.phase == "chore"]
        assert not any(demo.visible(subgoal.pose[:2], point) for subgoal in chores)


def test_no_step_stands_the_robot_in_a_door_that_the_plan_has_opened(demo, calibrated):
    full, checked = FullModel(demo.files.xml), set()
    full.collide_only(full.boxes, full.colliders)
    for episode in calibrated[1].episodes:
        opened = {}
        for subgoal in episode.subgoals:
            joint = demo.joints.get(subgoal.arguments[0])
            if subgoal.verb == "OPEN":
                opened[joint.name] = demo.pose(joint.id, "open").joint_values[joint.name]
            if opened:
                checked.add((subgoal.pose, *opened.items()))
            if subgoal.verb == "CLOSE":
                del opened[joint.name]
    assert len(checked) > 10
    for (x, y, yaw), *values in checked:
        full.stand([SimpleNamespace(x=x, y=y, yaw=yaw)], demo.robot, 0.0)
        assert full.contacts(dict(values)) == {}, (x, y, values)


def test_no_chore_opens_or_stands_at_a_hiding_place(demo, calibrated):
    opened = 0
    for episode in calibrated[1].episodes:
        hiding = [demo.volumes[key] for key in episode.planted.values() if key in demo.volumes]
        secret = {address for volume in hiding for address in (volume.id, *volume.requires)}
        chores = [subgoal for subgoal in episode.subgoals if subgoal.phase == "chore"]
        assert not [subgoal for subgoal in chores if secret & set(subgoal.arguments)]
        opened += sum(subgoal.verb == "OPEN" for subgoal in chores)
    assert opened > 10


def test_each_verb_is_worded_as_what_it_does(calibrated):
    wordings = {
        "MOVE_TO": r"Navigate to the [a-z ]+",
        "OPEN": r"open the [a-z ]+\.",
        "CLOSE": r"close the [a-z ]+\.",
        "PICK": r"pick up the (?!.* place it )[a-z ]+\.",
        "PLACE": r"pick up the [a-z ]+ and place it (in or )?on the [a-z ]+\.",
        "TOGGLE": r"push the [a-z ]+\.",
    }
    subgoals = [subgoal for episode in calibrated[1].episodes for subgoal in episode.subgoals]
    assert {subgoal.verb for subgoal in subgoals} == set(wordings)
    assert [s.text for s in subgoals if not re.fullmatch(wordings[s.verb], s.text)] == []
