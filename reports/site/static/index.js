// Sorts and filters the table of houses.
"use strict";

const table = document.getElementById("house-table");
const rows = [...table.tBodies[0].rows];
const [filter, task, asIs, troubled, shown] = ["filter", "task", "as-is", "troubled", "shown"].map(
  (id) => document.getElementById(id),
);
const words = new Map(
  rows.map((row) => {
    const names = [...row.cells].slice(0, 3).map((cell) => cell.textContent);
    return [row, [...names, row.dataset.words].join(" ").toLowerCase()];
  }),
);
const showAll = document.getElementById("show-all");
let limit = Number(table.dataset.limit);
const collator = new Intl.Collator("en", { numeric: true });

// data-tasks has a letter for each task: y as it is, c with changes, n neither.
function hostsTask(row) {
  const wanted = asIs.checked ? ["y"] : ["y", "c"];
  if (task.value !== "") return wanted.includes(row.dataset.tasks[task.value]);
  return !asIs.checked || row.dataset.tasks.includes("y");
}

function applyFilters() {
  const wanted = filter.value.toLowerCase().split(/\s+/);
  let matching = 0;
  for (const row of table.tBodies[0].querySelectorAll("tr")) {
    const matches =
      wanted.every((word) => words.get(row).includes(word)) &&
      hostsTask(row) &&
      (!troubled.checked || "troubled" in row.dataset);
    row.hidden = !matches || ++matching > limit;
  }
  showAll.hidden = matching <= limit;
  shown.textContent = `${matching} of ${rows.length}${showAll.hidden ? "" : `; the first ${limit} are listed`}`;
}

function sortBy(header) {
  const column = header.cellIndex;
  const numeric = header.classList.contains("n");
  const before = header.ariaSort;
  const descending = before ? before === "ascending" : numeric;
  for (const other of header.parentElement.cells) other.ariaSort = null;
  header.ariaSort = descending ? "descending" : "ascending";
  // A failed house has no figures, and goes last either way.
  const hasValue = (row) => column < 2 || !row.classList.contains("failed");
  const value = (row) => row.cells[column].dataset.value ?? row.cells[column].textContent;
  const compare = numeric ? (a, b) => a - b : collator.compare;
  const sorted = rows
    .filter(hasValue)
    .sort((a, b) => (descending ? -1 : 1) * compare(value(a), value(b)));
  const body = document.createDocumentFragment();
  for (const row of [...sorted, ...rows.filter((row) => !hasValue(row))]) body.append(row);
  table.tBodies[0].append(body);
  applyFilters();
}

for (const control of [filter, task, asIs, troubled]) control.addEventListener("input", applyFilters);
for (const header of table.tHead.rows[0].cells) header.addEventListener("click", () => sortBy(header));
showAll.addEventListener("click", () => {
  limit = Infinity;
  applyFilters();
});
applyFilters();
