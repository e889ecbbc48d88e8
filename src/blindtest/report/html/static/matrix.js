// The matrix of cases against strategies: pages and the keyboard.

const PAGE_SIZE = 50;
const PREVIEW_LENGTH = 240;
const ID_LENGTH = 100;
const MOST_LEVEL_HEADINGS = 6;
const MOST_WORDED = { labels: 6, texts: 2 };
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const number = (value) => value.toLocaleString("en");

/** What is on show: the group, its runs, the places of the cases that match, the page, and the case that is open. */
const shown = { drawn: null, key: null, group: null, runs: [], cases: [], page: 1, open: undefined };

function showCases(key, place) {
  const group = casesOf(key);
  // Opening or closing a case leaves the table alone, so that the focus can return to its cell.
  const table = linkTo({ group: key, case: "", run: "", beside: "" });
  if (table !== shown.drawn) {
    const chosen = chosenRuns(group, place);
    const runs = chosen.length ? chosen : group.runs;
    Object.assign(shown, { drawn: table, key, group, runs, cases: matching(group, place) });
    drawFilters(group, place);
    drawMatrix(key, Number.parseInt(place.page, 10) || 1);
  }
  if (!place.case) {
    shown.open = undefined;
    return byId("detail").close();
  }
  shown.open = showDetail(group, place);
  byId("previous-case").disabled = neighbour(-1) === undefined;
  byId("next-case").disabled = neighbour(1) === undefined;
}

function drawMatrix(key, wanted) {
  const { group, runs, cases } = shown;
  const pages = Math.max(1, Math.ceil(cases.length / PAGE_SIZE));
  const page = (shown.page = Math.min(Math.max(wanted, 1), pages));
  const rows = cases.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map((index) => caseRow(key, index));
  const headings = [element("th", { scope: "col" }, "Case"), ...runs.map(runHeading)];
  const matrix = byId("matrix");
  matrix.classList.toggle("many", runs.length > MOST_LEVEL_HEADINGS);
  matrix.classList.toggle("worded", worded());
  matrix.classList.toggle("few", runs.length <= MOST_WORDED.texts);
  matrix.tHead.replaceChildren(element("tr", {}, ...headings));
  matrix.tBodies[0].replaceChildren(...rows);
  matrix.querySelector("td a")?.setAttribute("tabindex", 0);
  matrix.hidden = !rows.length;
  byId("count").textContent = `${number(cases.length)} of ${number(group.n)} ${group.n === 1 ? "case" : "cases"}`;
  byId("tally").textContent = tally(runs, cases);
  byId("place").textContent = `Page ${number(page)} of ${number(pages)}`;
  byId("place").parentElement.hidden = pages === 1;
  byId("earlier").disabled = page === 1;
  byId("later").disabled = page === pages;
}

/** Whether there is room for the answers themselves. */
const worded = () => shown.runs.length <= MOST_WORDED[shown.group.labelled ? "labels" : "texts"] && shown.runs.some((run) => run.columns.answer);

function tally(runs, cases) {
  const ahead = (run, other) => number(cases.filter((index) => lead(run, other, index) > 0).length);
  const [one, other] = runs;
  return [
    runs.length === 2 && `Of these, ${one.name} does better on ${ahead(one, other)} and ${other.name} on ${ahead(other, one)}.`,
    runs.some((run) => run.repeats) && "A run with repeats shows its first here, while its figures are means over all.",
  ].filter(Boolean).join(" ");
}

function runHeading(run) {
  const name = run.name + (run.unranked ? ` (${run.unranked})` : "");
  return element("th", { scope: "col", title: name }, element("span", { class: "turns" }, name), element("b", {}, `${run.rank ?? "–"}`));
}

function caseRow(key, index) {
  const { group, runs } = shown;
  const preview = (value) => plain(value).slice(0, PREVIEW_LENGTH);
  const field = (name) => read(group, name, index);
  const link = (run) => linkTo({ group: key, case: idOf(group, index), run });
  const heading = element(
    "a",
    { href: link(""), tabindex: -1 },
    element("bdi", {}, field("case").slice(0, ID_LENGTH)),
    mark(field("absent")),
    field("quality") !== "strong" && element("span", { class: "mark", title: data.qualities[field("quality")] }, `${field("quality")} truth`),
    element("small", { dir: "auto" }, preview(field("input"))),
    group.labelled && field("truth") && element("small", { class: "truth" }, `Truth: ${preview(field("truth").join(" or "))}`),
  );
  const cells = runs.map((run) => {
    const label = `${run.name}: ${gradeOf(run, index)}${index in run.overrides ? ", overridden" : ""}`;
    const answer = (group.labelled || worded()) && (preview(read(run, "answer", index)) || read(run, "undecided", index)?.replace("truth", ""));
    const title = answer ? `${label}: ${answer}` : label;
    const attributes = { href: link(run.id), tabindex: -1, title, "aria-label": title };
    return element("td", {}, element("a", attributes, sign(run, index), worded() && element("small", { dir: "auto" }, answer)));
  });
  return element("tr", {}, element("th", { scope: "row" }, heading), ...cells);
}

function neighbour(step) {
  const position = shown.cases.indexOf(shown.open);
  return position < 0 ? undefined : shown.cases[position + step];
}

/** The matrix is one stop for Tab, and the arrow keys move inside it. */
function moveFocus(event) {
  const cell = event.target.closest("td");
  if (!cell || !(event.key in ARROWS) || event.altKey || event.metaKey) return;
  event.preventDefault();
  const [down, right] = ARROWS[event.key];
  const row = byId("matrix").rows[cell.parentElement.rowIndex + down];
  const next = row?.cells[cell.cellIndex + right]?.querySelector("td > a");
  if (!next) return;
  byId("matrix").querySelector('[tabindex="0"]').tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}

function turnPage(step) {
  amend({ page: shown.page + step });
  byId("count").scrollIntoView({ block: "center" });
}

/** Closing undoes the step that opened the case, or Back would have nothing to do the next time. */
function leave() {
  if (!byId("detail").open) return;
  byId("detail").close();
  if (history.state?.overMatrix) history.back();
  else amend({ case: "", run: "", beside: "" });
}

function listenToCases() {
  const detail = byId("detail");
  onLink(byId("matrix"), (link) => history.pushState({ overMatrix: true }, "", link));
  onLink(detail, (link) => history.replaceState(history.state, "", link));
  byId("filters").addEventListener("input", applyFilters);
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
  byId("matrix").addEventListener("keydown", moveFocus);
  byId("earlier").addEventListener("click", () => turnPage(-1));
  byId("later").addEventListener("click", () => turnPage(1));
  byId("previous-case").addEventListener("click", () => amend({ case: idOf(shown.group, neighbour(-1)) }));
  byId("next-case").addEventListener("click", () => amend({ case: idOf(shown.group, neighbour(1)) }));
  byId("close").addEventListener("click", leave);
  detail.addEventListener("cancel", leave);
  // A press on the backdrop is reported as one on the dialog, to the left of its edge.
  detail.addEventListener("mousedown", (event) => event.offsetX < 0 && event.target === detail && leave());
}
