// A house's page: what is under the pointer, searching, and looking up the path between two poses.
"use strict";

const byId = (id) => document.getElementById(id);
const { things, poses, paths } = JSON.parse(byId("data").textContent);
const plan = byId("plan");
const viewport = new Viewport(plan);
const thingAt = new Map(things.flatMap((thing) => thing.addresses.map((address) => [address, thing])));
const arrows = [...plan.querySelectorAll(".pose")];
const posesOf = (arrow) => arrow.dataset.poses.split(" ").map(Number);
const MOST_MATCHES = 40;
let ends = [];

// Strings become text nodes, so a name is never read as markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function button(className, text, action) {
  const made = element("button", className, text);
  made.addEventListener("click", () => action(made));
  return made;
}

async function copy(text, pressed) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Some browsers keep the clipboard API from pages that were opened as files.
    const field = element("textarea", "", text);
    pressed.after(field);
    field.select();
    document.execCommand("copy");
    field.remove();
  }
  pressed.textContent = "Copied";
  setTimeout(() => (pressed.textContent = "Copy"), 1200);
}

// The pose that `audit path` takes for an address, or -1.
function bestPose(address) {
  for (const purpose of ["room", "reach", "open"]) {
    const matches = (pose) => pose[0] === address && pose[1] === purpose;
    const usable = poses.findIndex((pose) => matches(pose) && pose[2]);
    const found = usable >= 0 ? usable : poses.findIndex(matches);
    if (found >= 0) return found;
  }
  return -1;
}

function addressLine(address, withButtons) {
  const line = element("div", "line", element("code", "", address));
  if (!withButtons) return line;
  line.append(button("copy", "Copy", (pressed) => copy(address, pressed)));
  const pose = bestPose(address);
  if (pose >= 0) line.append(button("go", "Path", () => pickEnd(pose)));
  return line;
}

function describe(thing, withButtons) {
  return element(
    "div",
    "thing",
    addressLine(thing.id, withButtons),
    ...thing.facts.map((fact) => element("div", "muted", fact)),
    ...(withButtons && thing.body ? [element("div", "muted", "Body ", element("code", "", thing.body))] : []),
    ...thing.findings.map(([severity, text]) => element("div", `note ${severity}`, text)),
    ...thing.joints.map((joint) =>
      element(
        "div",
        "joint",
        withButtons ? addressLine(joint.id, true) : element("code", "", `${joint.id.split("/").pop()} `),
        element("span", "muted", joint.text),
        ...joint.problems.map((problem) => element("div", "bad", problem)),
      ),
    ),
  );
}

function keep(chosen) {
  const names = new Set(chosen.map((thing) => thing.id));
  byId("details").classList.remove("muted");
  byId("details").replaceChildren(...chosen.map((thing) => describe(thing, true)));
  for (const shape of plan.querySelectorAll("[data-thing]")) {
    shape.classList.toggle("kept", names.has(shape.dataset.thing));
  }
  for (const arrow of arrows) {
    const serves = posesOf(arrow).some((index) => names.has(thingAt.get(poses[index][0])?.id));
    arrow.classList.toggle("serves", serves);
  }
}

function show(address) {
  keep([thingAt.get(address)]);
  plan.scrollIntoView({ block: "nearest" });
  const shape = plan.querySelector(".kept");
  if (shape) viewport.bringIntoView(shape);
}

// Drawers lie under a counter and cups on it, so all that is under the pointer counts.
function thingsUnder(event) {
  const shapes = document.elementsFromPoint(event.clientX, event.clientY).filter((shape) => shape.dataset.thing);
  const objects = shapes.filter((shape) => !shape.classList.contains("room"));
  const wanted = objects.length || event.type !== "click" ? objects : shapes;
  return [...new Set(wanted.map((shape) => thingAt.get(shape.dataset.thing)))].filter(Boolean);
}

function lookUp(start, goal) {
  const [a, b] = [paths.spot_of_pose[start], paths.spot_of_pose[goal]].sort((one, other) => one - other);
  const cost = a === b ? 0 : paths.costs[a][b - a - 1];
  if (cost === null) return { cost, points: [] };
  const before = new Map();
  for (let k = 0; k < paths.trees[a].length; k += 2) before.set(paths.trees[a][k], paths.trees[a][k + 1]);
  const points = [];
  for (let at = b; at !== undefined; at = before.get(at)) points.push(paths.points[at]);
  return { cost, points };
}

function pickEnd(pose) {
  ends = ends.length === 1 ? [ends[0], pose] : [pose];
  showTrip();
}

function showTrip() {
  const trip = ends.length === 2 ? lookUp(...ends) : null;
  byId("route").setAttribute("points", (trip?.points ?? []).map(([x, y]) => `${x},${-y}`).join(" "));
  for (const arrow of arrows) {
    arrow.classList.toggle("end", posesOf(arrow).some((index) => ends.includes(index)));
  }
  const lines = ends.map((index, k) =>
    element("div", "", k ? "To " : "From ", element("code", "", poses[index][0]), ` (${poses[index][1]})`),
  );
  if (trip) {
    const text = trip.cost === null ? "No path: they are on different islands." : `${trip.cost.toFixed(2)} m`;
    lines.push(element("b", trip.cost === null ? "cost bad" : "cost", text));
  } else {
    const hint = ends.length ? "Now click another pose. " : "Click two poses (the arrows) for the cost and the path.";
    lines.push(element("span", "muted", hint));
  }
  if (ends.length) lines.push(button("clear", "Clear", clearTrip));
  byId("trip").replaceChildren(...lines);
}

function clearTrip() {
  ends = [];
  showTrip();
}

function showTip(event) {
  const tip = byId("tip");
  const arrow = event.target.closest(".pose");
  const lines = arrow
    ? posesOf(arrow).map((index) => element("div", "", `${poses[index][1]} `, element("code", "", poses[index][0])))
    : thingsUnder(event).map((thing) => describe(thing, false));
  tip.hidden = !lines.length || event.buttons > 0;
  tip.replaceChildren(...lines);
  const fitsRight = event.clientX + 16 + tip.offsetWidth < innerWidth;
  tip.style.left = `${Math.max(0, fitsRight ? event.clientX + 16 : event.clientX - 16 - tip.offsetWidth)}px`;
  tip.style.top = `${Math.max(0, Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 8))}px`;
}

function search() {
  const wanted = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (address) => {
    const text = `${address} ${address === thingAt.get(address).id ? thingAt.get(address).body : ""}`;
    return wanted.every((word) => text.toLowerCase().includes(word));
  };
  const found = wanted.length ? [...thingAt.keys()].filter(matches) : [];
  const lines = found.slice(0, MOST_MATCHES).map((address) =>
    element(
      "li",
      "line",
      button("address", address, () => show(address)),
      button("copy", "Copy", (pressed) => copy(address, pressed)),
    ),
  );
  if (found.length > MOST_MATCHES) lines.push(element("li", "muted", `And ${found.length - MOST_MATCHES} more.`));
  if (wanted.length && !found.length) lines.push(element("li", "muted", "Nothing matches."));
  byId("matches").replaceChildren(...lines);
}

plan.addEventListener("pointermove", showTip);
plan.addEventListener("pointerleave", () => (byId("tip").hidden = true));
plan.addEventListener("click", (event) => {
  if (viewport.dragged) return;
  const arrow = event.target.closest(".pose");
  const under = thingsUnder(event);
  if (arrow) pickEnd(posesOf(arrow)[0]);
  else if (under.length) keep(under);
});
byId("search").addEventListener("input", search);
byId("search").addEventListener("keydown", (event) => {
  if (event.key === "Enter") byId("matches").querySelector(".address")?.click();
});
byId("zoom-in").addEventListener("click", () => viewport.zoom(1.5));
byId("zoom-out").addEventListener("click", () => viewport.zoom(1 / 1.5));
byId("zoom-reset").addEventListener("click", () => viewport.reset());
for (const link of document.querySelectorAll("[data-show]")) {
  link.addEventListener("click", () => show(link.dataset.show));
}
for (const box of document.querySelectorAll("[data-layer]")) {
  const apply = () => plan.querySelector(`.${box.dataset.layer}`).classList.toggle("off", !box.checked);
  box.addEventListener("input", apply);
  apply();
}
showTrip();
