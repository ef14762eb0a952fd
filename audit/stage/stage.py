"""The user's house, whole, with things added, moved, recoloured or removed, and joints set."""

import copy
import os
from collections.abc import Callable, Sequence
from numbers import Integral
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree.ElementTree import tostring

import mujoco

from audit.house import House
from audit.mjcf.standalone import compile_tree
from audit.mjcf.trees import find_trees
from audit.options import UsageError, unknown_name
from audit.stage.colours import Colour, colour_of
from audit.stage.contents import Contents, Placed
from audit.stage.original import original_of
from audit.stage.places import Region, Relation
from audit.stage.placing import Placer, Request
from audit.stage.saving import save_stage
from audit.stage.search import Search
from audit.stage.writing import Motions, Script
from navmesh import AuditError
from reports.records.coordinates import XY, XYZ
from reports.records.poses import Pose

PathLike = str | os.PathLike[str]


class Placement(NamedTuple):
    """Where a thing lies: the pose of its root `body`, with the stage's joints as they are set.

    `place` is the volume, gap, room or object that it went to. It `rests_on` an object, and
    `rides_on` a joint, or None. The robot reaches it from `pose`, and sees it from `seen_from`
    with that pose's joints open.
    """

    id: str
    body: str
    type: str
    asset_id: str | None
    position: XYZ
    quaternion: tuple[float, float, float, float]
    upright: bool
    place: str
    relation: Relation
    rests_on: str
    rides_on: str | None
    pose: Pose
    seen_from: XY | None


class Stage:
    """The same calls with the same `seed` give the same stage. A call that fails changes nothing.

    Things come from the house's own asset tree, or from `assets`. `skipped` says, by asset id, why
    each asset that was passed over will not load.
    """

    def __init__(self, house: House, seed: int = 0, assets: PathLike | None = None) -> None:
        self.house, self.seed, self.skipped = house, seed, dict[str, str]()
        original = original_of(house)
        self._trees = original.files.trees
        if assets is not None:
            self._trees = find_trees(Path(assets)) or [Path(os.path.abspath(assets))]
        self._contents = Contents(original, frozenset(original.left_out))
        self._regions: dict[int, Region] = {}
        self._values: dict[int, float] = {}
        self._colours: dict[int, Colour] = {}

    def __repr__(self) -> str:
        return f"<Stage of {self.house.label} with {len(self._contents.placed)} placed>"

    def copy(self) -> "Stage":
        """One that goes on by itself from here."""
        twin = copy.copy(self)
        twin.skipped, twin._regions = dict(self.skipped), dict(self._regions)
        twin._values, twin._colours = dict(self._values), dict(self._colours)
        return twin

    @property
    def placements(self) -> dict[str, Placement]:
        """By id, all that has been added or moved."""
        return {
            placed.subject.id: self._placement(self._contents, self._regions[owner], placed)
            for owner, placed in self._contents.placed.items()
        }

    def place(
        self,
        thing: str,
        place: str,
        relation: Relation | None = None,
        *,
        colour: str | Sequence[float] | None = None,
        in_sight: bool = True,
        accept: Callable[[Placement], bool] | None = None,
    ) -> Placement:
        """Moves the thing with this id, or else adds one of this type, group or asset id.

        NoPlacementError says why there is no pose. Unless `in_sight`, the robot need not be able
        to see it. `accept` may turn down poses that pass every other check.
        """
        return self._place(Request(thing, place, relation), colour, in_sight, accept)[0]

    def place_all(
        self,
        thing: str,
        number: int,
        place: str,
        relation: Relation | None = None,
        *,
        stacked: bool = False,
        colour: str | Sequence[float] | None = None,
        in_sight: bool = True,
        accept: Callable[[Placement], bool] | None = None,
    ) -> list[Placement]:
        """Adds several copies of one asset, side by side or `stacked`: all of them, or none."""
        if not isinstance(number, Integral) or number < 1 or self._is_an_id(thing):
            raise UsageError(
                f"place_all adds a whole number, 1 or more, of a type or asset, not {number!r} of"
                f" {thing}."
            )
        request = Request(thing, place, relation, int(number), stacked)
        return self._place(request, colour, in_sight, accept)

    def remove(self, *things: str) -> None:
        """Takes out things or furniture. Whatever rests on them must go too."""
        owners = [self._owner(thing) for thing in things]
        self._check_unladen(owners)
        self._contents = self._contents.without(*owners)

    def recolour(self, thing: str, colour: str | Sequence[float]) -> None:
        """`colour` is a name, or red, green and blue from 0 to 1."""
        self._colours[self._owner(thing)] = colour_of(colour)

    def set_joint(self, joint: str, value: float | Literal["open", "closed"]) -> None:
        """In radians or metres. "open" is as far as the robot opens it. What lies in it rides."""
        house, address = self.house, self.house.joints.spelled(joint)
        if address is None:
            raise unknown_name("joint", joint, house.joints, house.name)
        record = house.joints[address]
        if value == "open":
            value = house.pose(address, "open").joint_values[record.name]
        elif value == "closed":
            value = record.closed
        elif isinstance(value, str):
            raise unknown_name("joint value", value, ("open", "closed", "a number"))
        free = 1.0 if record.free_travel is None else record.free_travel
        ends = (record.closed, record.value, record.closed + free * (record.open - record.closed))
        if not min(ends) - 1e-3 <= value <= max(ends) + 1e-3:
            raise UsageError(
                f"{address} goes from {ends[0]:g} to {ends[2]:g}, and not to {value:g}."
            )
        values = self._values | {self._contents.original.parts[record.name]: float(value)}
        self._check_order(address, values)
        self._values = values

    def xml(self) -> str:
        """The MJCF, which names its meshes and textures by their absolute paths."""
        return tostring(self._script().tree, "unicode")

    def compile(self) -> tuple[mujoco.MjModel, mujoco.MjData]:
        """A new model of the whole house, and its data, ready to be stepped or drawn."""
        model = compile_tree(self._script().tree, f"the stage of {self.house.name}")
        data = mujoco.MjData(model)
        mujoco.mj_forward(model, data)
        return model, data

    def save(self, path: PathLike) -> Path:
        """Writes the MJCF, and beside it what a scan of it reads. Replaces only a saved stage."""
        return save_stage(Path(path), self._contents, self._script(), self._trees)

    def _script(self) -> Script:
        return Script(self._contents, self._values, self._colours)

    def _is_an_id(self, thing: str) -> bool:
        return thing.lower().startswith("inst:") or "/" in thing

    def _owner(self, thing: str) -> int:
        owners = self._contents.owners
        address = thing if thing in owners else self.house.objects.spelled(thing)
        if address is None:
            raise unknown_name("thing", thing, owners, self.house.name)
        if address not in owners:
            raise AuditError(f"{address} has been removed.")
        return owners[address]

    def _check_order(self, address: str, values: dict[int, float]) -> None:
        """A drawer cannot stand out through the shut door in front of it."""
        joints, parts = self.house.joints, self._contents.original.parts
        is_shut = {
            joint.id: abs(values.get(parts[joint.name], joint.value) - joint.closed) < 1e-3
            for joint in joints.values()
        }
        for joint in joints.values():
            for front in joint.in_front:
                if address in (joint.id, front) and is_shut[front] and not is_shut[joint.id]:
                    raise UsageError(f"{joint.id} cannot be open while {front} is shut.")

    def _check_unladen(self, owners: list[int]) -> None:
        contents = self._contents
        for owner in owners:
            if left := [contents.name(k) for k in contents.borne_by(owner) if k not in owners]:
                raise UsageError(
                    f"{contents.name(owner)} bears {', '.join(left)}. Move or remove that first."
                )

    def _place(
        self,
        request: Request,
        colour: str | Sequence[float] | None,
        in_sight: bool,
        accept: Callable[[Placement], bool] | None,
    ) -> list[Placement]:
        paint, contents = None if colour is None else colour_of(colour), self._contents
        search = Search(
            rng=request.rng(self.seed, contents),
            in_sight=in_sight,
            accept=lambda *found: accept is None or accept(self._placement(*found)),
        )
        placer = Placer(request, search, self._trees, self.skipped)
        if self._is_an_id(request.thing):
            self._check_unladen([owner := self._owner(request.thing)])
            found = placer.move(contents, owner)
        else:
            found = placer.add(contents)
        for region, placed in found:
            self._contents = self._contents.with_placed(placed)
            self._regions[placed.subject.owner] = region
            if paint:
                self._colours[placed.subject.owner] = paint
        return [self._placement(self._contents, *each) for each in found]

    def _placement(self, contents: Contents, region: Region, placed: Placed) -> Placement:
        subject, original = placed.subject, contents.original
        position, quaternion = Motions(original, self._values).pose_of(placed)
        (x, y, z), (w, i, j, k) = position.tolist(), quaternion.tolist()
        assert placed.pose
        return Placement(
            id=subject.id,
            body=subject.body,
            type=subject.type,
            asset_id=(subject.asset or self.house.objects[subject.id]).asset_id,
            position=(x, y, z),
            quaternion=(w, i, j, k),
            upright=placed.rest.upright,
            place=region.address,
            relation=region.relation,
            rests_on=contents.name(placed.support),
            rides_on=original.joint_ids.get(placed.carrier),
            pose=placed.pose,
            seen_from=(float(placed.view.eye[0]), float(placed.view.eye[1]))
            if placed.view
            else None,
        )
