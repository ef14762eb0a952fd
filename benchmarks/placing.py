"""Seeded placings, each judged by stepping the whole house in MuJoCo; and how many find a pose.

python -m benchmarks.placing DATA [--placings 2000] [--houses val_2 released ...] [--as-is]

DATA holds `assets/`, `released/` and `real/`. Exits 1 if a placing fails.
"""

import argparse
import itertools
import math
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

import audit
from audit.stage.contents import Placed
from audit.stage.places import regions_of
from audit.stage.serving import serve
from audit.stage.settling import settle
from audit.stage.subjects import new_subject, own_subject
from audit.things.catalogue import thing_with_id, things_of
from tests.placing_check import Trial

TYPES = ["KeyChain", "Key", "Cup", "Mug", "Plate", "Bowl", "Egg", "RemoteControl", "Pen", "Towel"]
TYPES += ["HandTowel", "Book", "Watch", "WineBottle", "Apple", "tableware", "electronics", "toys"]
KINDS = {"in": 0.36, "on": 0.26, "under": 0.06, "next_to": 0.12, "pile": 0.08, "stack": 0.04}
KINDS |= {"floor": 0.02, "move": 0.06}
GRID_M, YAWS, MOST_ACROSS = 0.02, 8, 25
# A stage with more than this is fuller than any episode's.
PER_STAGE = 80


def houses_in(data):
    found = {
        f"val_{k}": data / f"assets/scenes/procthor-10k-val/val_{k}_ceiling.xml" for k in range(22)
    }
    for file in sorted(data.glob("assets/scenes/procthor-objaverse-val/*_ceiling.xml")):
        found[f"objaverse_{file.stem.removesuffix('_ceiling')}"] = file
    return found | {
        "FloorPlan1": data / "assets/scenes/ithor/FloorPlan1_physics.xml",
        "released": data / "released/scenes/ithor/FloorPlan1_physics.xml",
        "kitchen_textured": data / "real/kitchen_textured/kitchen.xml",
    }


def draw_request(stage, trees, rng):
    """An asset or a thing of the house, a place that the scan calls usable, and a relation."""

    def pick(options):
        return options[rng.integers(len(options))] if options else None

    house, kind = stage.house, str(rng.choice(list(KINDS), p=list(KINDS.values())))
    usable = [o for o in house.objects.values() if house.usable(o.id, "reach")]
    furniture = [o for o in usable if o.kind == "furniture"]
    volumes = [v for o in furniture for v in o.volumes if house.usable(v.id)]
    own = [o.id for o in usable if o.kind == "pickup" and o.movable]
    name = pick(["Plate", "Bowl", "Book"] if kind == "stack" else TYPES)
    asset = pick(things_of(name, trees if rng.random() < 0.7 else ()).things)
    thing = pick(own) if kind == "move" else asset and asset.asset_id
    if kind in ("in", "on", "stack", "move"):
        volume = pick([v for v in volumes if kind not in ("in", "on") or v.relation == kind])
        place, relation = (volume.id, volume.relation) if volume else (None, None)
    elif kind == "under":
        tables = [o.id for o in furniture if o.type in ("DiningTable", "Desk", "CoffeeTable")]
        place, relation = pick([g.object for g in house.manifest.gaps if g.pose] + tables), kind
    elif kind == "floor":
        place, relation = pick([room for room in house.rooms if house.usable(room)]), "on"
    elif kind == "next_to":
        place, relation = pick([*own, *stage.placements, *(o.id for o in furniture)]), kind
    else:
        things = [*stage.placements.values(), *(house.objects[each] for each in own)]
        host = pick(
            [each for each in things if each.type in ("Plate", "Bowl", "Book", "Pot", "Pan")]
        )
        place, relation = (
            (host.id, "in" if host.type in ("Bowl", "Pot") else "on") if host else (None, None)
        )
    return thing, place, relation, int(rng.integers(2, 5)) if kind == "stack" else 1


def brute_force(stage, trees, thing, place, relation):
    """Whether any pose on a fine grid passes the stage's checks: no first cut, order or budget."""
    contents = stage._contents
    if thing in contents.owners:
        subject = own_subject(contents, contents.owners[thing])
        contents = contents.without(subject.owner)
    else:
        subject = new_subject(contents, thing_with_id(thing, trees).things[0], "0")
    for region, rest in itertools.product(regions_of(contents, place, relation), subject.rests):
        centre, half = np.asarray(region.space.centre)[:2], np.asarray(region.space.size)[:2] / 2
        outline = rest.solids.points[:, :2] @ [1, 1j]
        for turn in np.arange(YAWS) * math.tau / YAWS:
            turned = outline * np.exp(1j * turn) * (not region.pile)
            low = -half - (turned.real.min(), turned.imag.min())
            high = half - (turned.real.max(), turned.imag.max())
            if (low > high).any():
                continue
            counts = np.minimum(np.ceil((high - low) / GRID_M).astype(int) + 1, MOST_ACROSS)
            for u, v in itertools.product(*map(np.linspace, low, high, counts)):
                xy = complex(u, v) * np.exp(1j * region.space.yaw) + complex(*centre)
                berth = np.array([xy.real, xy.imag, region.space.yaw + turn])
                found = settle(contents, region, subject, rest, berth)
                if isinstance(found, Placed) and isinstance(
                    serve(contents, region, found, True), Placed
                ):
                    return True
    return False


def fill(stage, trees, count, rng, tally, brute_every=0):
    """Places until there are `count`, or the house is full. Gives what each was asked to be."""
    asked = {}
    for _ in range(8 * count):
        thing, place, relation, number = draw_request(stage, trees, rng)
        if len(asked) >= count:
            break
        if not (thing and place) or thing in asked or any(thing == p for p, _ in asked.values()):
            continue
        began = time.process_time()
        try:
            if number > 1:
                found = stage.place_all(thing, number, place, relation, stacked=True)
            else:
                found = [stage.place(thing, place, relation)]
        except audit.UsageError:  # Something rests on it.
            continue
        except audit.NoPlacementError as error:
            tally["refused_s"] += time.process_time() - began
            tally["refused"] += 1
            tally[f"why: {str(error).rpartition(': ')[2].partition(' (')[0].rstrip('.')}"] += 1
            if brute_every and number == 1 and tally["refused"] % brute_every == 0:
                tally["searched"] += 1
                if brute_force(stage, trees, thing, place, relation):
                    tally["missed"] += 1
                    print(f"  missed: {error}", flush=True)
            continue
        tally["found_s"] += time.process_time() - began
        tally["found"] += 1
        for each in found:
            asked[each.id] = place, relation
            tally.update([f"placed {each.relation}", *(["riding"] if each.rides_on else [])])
            tally.update(piled=each.rests_on.startswith("inst:"), on_its_side=not each.upright)
    return asked


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--placings", type=int, default=2000)
    parser.add_argument("--houses", nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--brute-every", type=int, default=0, help="search every Nth refusal")
    parser.add_argument("--as-is", action="store_true", help="step with the house's own options")
    parser.add_argument("--no-physics", action="store_true")
    parser.add_argument("--out", type=Path, help="keeps the scans and the stages")
    args = parser.parse_args()
    files, tally, drifts = houses_in(args.data), Counter(), [0.0]
    out, library = args.out or Path(tempfile.mkdtemp()), args.data / "assets"
    names = args.houses or list(files)
    for name in names:
        house, left = audit.scan(files[name], out=out / name), math.ceil(args.placings / len(names))
        for round_ in itertools.count():
            rng = np.random.default_rng([args.seed, list(files).index(name), round_])
            stage = audit.Stage(house, args.seed, assets=library)
            asked = fill(stage, [library], min(left, PER_STAGE), rng, tally, args.brute_every)
            faults, placements = {}, stage.placements.values()
            if not args.no_physics:
                saved = stage.save(out / name / f"stage_{round_}.xml")
                trial = Trial(saved, house.manifest, placements, asked, args.as_is)
                faults = trial.run()
                drifts += trial.drifts
                tally.update(failed=len(faults))
            tally.update(placings=len(asked))
            verdict = "not stepped" if args.no_physics else f"{len(faults)} failed"
            print(f"{name}: {len(asked)} placed, {verdict}", flush=True)
            for thing, said in faults.items():
                print(f"  {thing} {asked.get(thing)}: {'; '.join(said[:2])}", flush=True)
            if (left := left - len(asked)) <= 0 or not asked:
                break
    report(tally, drifts)
    return int(tally["failed"] > 0)


def report(tally, drifts):
    found, refused = tally["found"], tally["refused"]
    for key, number in sorted(tally.items()):
        if not key.endswith("_s"):
            print(f"{number:6} {key}")
    print(f"Drift at rest: median {np.median(drifts) * 1000:.2f} mm, most {max(drifts) * 1000:.2f}")
    print(f"{found / (found + refused):.1%} of {found + refused} requests found a pose")
    print(f"CPU: {1000 * tally['found_s'] / found:.1f} ms a pose found,", end=" ")
    print(f"{1000 * tally['refused_s'] / max(refused, 1):.1f} ms a refusal")
    if tally["searched"]:
        possible = found + refused * tally["missed"] / tally["searched"]
        print(f"Brute force would find {possible / (found + refused):.1%}:", end=" ")
        print(f"the stage finds {found / possible:.1%} of those")


if __name__ == "__main__":
    sys.exit(main())
