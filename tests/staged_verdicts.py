"""Carries a verdict out on a stage, which uses real colliders, reach and sight."""

import audit
from audit.tasks.spec import builtin_tasks


def refusals(house):
    """For each thing that a hosted task puts in a place, why the stage will not, or None."""
    for spec, task in zip(builtin_tasks(), house.manifest.tasks, strict=True):
        for role, volume in task.volumes.items():
            place = spec.places[role]
            stage = audit.Stage(house)
            _clear(stage, house, task, spec)
            for thing in (*place.holds_all, *place.holds):
                asset = task.assets.get(thing) or _asset_of(house, task.bindings[thing][0])
                wanted = spec.things[thing]
                number = wanted.count if thing in place.holds_all else 1
                try:
                    _put(stage, asset, number, volume, wanted.stack)
                    yield task.task, role, asset, None
                except audit.AuditError as error:
                    yield task.task, role, asset, str(error)


def _asset_of(house, thing):
    """Its type, if the library lacks it."""
    item = house.objects[thing]
    known = [asset.id for asset in house.manifest.assets.get(item.type, [])]
    return item.asset_id if item.asset_id in known else item.type


def _clear(stage, house, task, spec):
    gone = {*task.remove, *(item for thing in spec.things for item in task.bindings[thing])}
    while more := {item.id for item in house.objects.values() if item.rests_on in gone} - gone:
        gone |= more
    stage.remove(*gone)


def _put(stage, asset, number, volume, may_stack):
    try:
        stage.place_all(asset, number, volume, stacked=may_stack and number > 1)
    except audit.NoPlacementError:
        if not may_stack:
            raise
        stage.place_all(asset, number, volume)
