// The list of cases, its filters and the keyboard. Only the open case is drawn, so any page is quick.

const items = new Map(cases.map((record) => [record, listItem(record)]));
const searchTexts = new Map();
let matching = cases;
let open;

function listItem(record) {
  return el(
    "button.item",
    { tabIndex: -1, onclick: () => show(record) },
    el("b", {}, record.case_id),
    el(
      "span.preview",
      { dir: "auto" },
      (record.question || record.rewritten_question || record.narrative).slice(0, 200),
    ),
    el("span.tags", {}, caseTags(record)),
  );
}

const fold = (text) => oneLine(text).normalize("NFKC").toLowerCase();

function searchText(record) {
  if (!searchTexts.has(record)) {
    const { case_id, patient_id, question, rewritten_question, narrative, failure } = record;
    const texts = [...record.answer, ...record.sentences].flatMap((s) => [s.text, s.note_id]);
    searchTexts.set(
      record,
      fold(
        [case_id, patient_id, question, rewritten_question, narrative, failure, ...texts].join(" "),
      ),
    );
  }
  return searchTexts.get(record);
}

function hasFlag(record, flag) {
  if (flag === "reviewed") return reviewed.has(record);
  if (flag === "unreviewed") return isReviewable(record) && !reviewed.has(record);
  return record.flags.includes(flag);
}

function applyFilters() {
  const words = fold(byId("search").value).split(" ").filter(Boolean);
  const [status, flag] = [byId("status").value, byId("flag").value];
  matching = cases.filter(
    (record) =>
      (!status || record.status === status) &&
      (!flag || hasFlag(record, flag)) &&
      words.every((word) => searchText(record).includes(word)),
  );
  const fragment = new DocumentFragment();
  matching.forEach((record) => fragment.append(items.get(record)));
  byId("list").replaceChildren(fragment);
  byId("matches").textContent =
    `${number(matching.length)} of ${plural(cases.length, "case")}, doubtful first`;
  show(matching.includes(open) ? open : matching[0]);
}

function caseHeader(record) {
  const position = matching.indexOf(record);
  const stepper = (id, text, by) =>
    el("button", { id, disabled: !matching[position + by], onclick: () => step(by) }, text);
  const tick = el("input", {
    id: "reviewed",
    type: "checkbox",
    checked: reviewed.has(record),
    onchange: () => setReviewed(record, tick.checked),
  });
  return el(
    "header",
    {},
    el("h2", { id: "title", tabIndex: -1 }, `Case ${record.case_id}`),
    record.patient_id && el("span.patient", {}, `Patient ${record.patient_id}`),
    el("span.tags", {}, caseTags(record)),
    el(
      "div.actions",
      {},
      isReviewable(record) && el("label.tick", {}, tick, " Labels reviewed"),
      stepper("previous", "Previous", -1),
      stepper("next", "Next", 1),
    ),
  );
}

function show(record) {
  if (open) Object.assign(items.get(open), { tabIndex: -1, ariaCurrent: null });
  open = record;
  if (!record) return byId("case").replaceChildren(el("p.empty", {}, "No case matches."));
  const item = Object.assign(items.get(record), { tabIndex: 0, ariaCurrent: "true" });
  const note = notePane(record);
  const panes = el("div.panes", {}, questionPane(record), answerPane(record, note.rows), note.pane);
  byId("case").replaceChildren(caseHeader(record), panes);
  // Scrolls the list alone: scrollIntoView would also move a narrow page.
  const list = byId("list");
  const lowest = item.offsetTop + item.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(item.offsetTop, Math.max(list.scrollTop, lowest));
}

function step(by) {
  const record = matching[matching.indexOf(open) + by];
  if (!record) return;
  const focused = document.activeElement;
  show(record);
  // The old case took the focus with it.
  const twin = focused.id && byId(focused.id);
  if (focused.matches(".item")) items.get(record).focus();
  else if (!focused.isConnected) (twin && !twin.disabled ? twin : byId("title")).focus();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("#search, select"))
    return;
  const inList = event.target.matches(".item");
  const action = {
    j: () => step(1),
    k: () => step(-1),
    r: () => byId("reviewed")?.click(),
    "/": () => byId("search").focus(),
    ArrowDown: inList && (() => step(1)),
    ArrowUp: inList && (() => step(-1)),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function addOptions(select, names, applies) {
  for (const [value, name] of Object.entries(names)) {
    const count = cases.filter((record) => applies(record, value)).length;
    if (count) select.add(new Option(`${name} (${number(count)})`, value));
  }
}

addOptions(byId("status"), STATUSES, (record, status) => record.status === status);
addOptions(byId("flag"), about.flags, hasFlag);
byId("flag").append(
  new Option("Reviewed", "reviewed"),
  new Option("Not yet reviewed", "unreviewed"),
);
for (const id of ["search", "status", "flag"]) byId(id).oninput = applyFilters;
document.addEventListener("keydown", onKey);
document.addEventListener("review", ({ detail: record }) => {
  items.get(record).classList.toggle("done", reviewed.has(record));
  byId("reviewed").checked = reviewed.has(record);
});
showRun();
if (about.scores) showScores(about.scores);
startReview();
applyFilters();
