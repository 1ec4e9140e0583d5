// The header's controls: the reviewer's name, and saving, loading and clearing decisions.

let savedAs = ""; // what the browser refused to store, as of the last saved file

const unstoredWork = () => JSON.stringify([...unstored.values()].filter(asDecision));
const isAtRisk = () => !["[]", savedAs].includes(unstoredWork());

function hasName(purpose) {
  if (reviewer) return true;
  say(`Enter your name ${purpose}.`, true);
  byId("reviewer").focus();
  return false;
}

function saveReview() {
  recallDecisions();
  if (allDecisions().some((d) => !d.reviewer)) {
    if (!hasName("to save your work")) return;
    signAs(reviewer);
  }
  const saved = { ehrqa_review: about.format, run_id: about.run_id, decisions: allDecisions() };
  // Reviewers' files are gathered in one folder, so their names must differ.
  const name = reviewer.slice(0, 50).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  download(`${["review", about.run_id.slice(0, 8), ...name].join("-")}.json`, saved);
  savedAs = unstoredWork();
  say(
    `Your browser is saving ${plural(saved.decisions.length, "decision")}. The file holds patient text.`,
  );
}

// The file's decisions, or the reason to refuse it whole.
function readReview(text) {
  let file;
  try {
    file = JSON.parse(text);
  } catch {
    file = null;
  }
  if (file?.ehrqa_review > about.format) return "It was saved by a newer ehrqa.";
  if (file?.ehrqa_review !== about.format || !Array.isArray(file.decisions))
    return "It is not a review that this page saved.";
  if (file.run_id !== about.run_id) return "It is a review of another run.";
  const found = file.decisions.map(asDecision);
  const damaged = found.findIndex((decision) => !decision || !decision.reviewer.trim());
  return damaged < 0 ? found : `Its decision number ${damaged + 1} is damaged.`;
}

function loadReview(text) {
  const found = readReview(text);
  if (!Array.isArray(found)) return say(`Nothing was loaded. ${found}`, true);
  const counts = { loaded: 0, known: 0, older: 0, stale: 0, elsewhere: 0 };
  for (const decision of found) {
    const [record, twin] = [caseById.get(decision.case_id), twinOf(decision)];
    const isNew = !twin || timeOf(decision) > timeOf(twin);
    if (isNew) keep(decision);
    if (timeOf(decision) < timeOf(twin) && !isNew) counts.older++;
    else if (record && record.digest !== decision.digest) counts.stale++;
    else if (!isNew) counts.known++;
    else counts[record ? "loaded" : "elsewhere"]++;
  }
  announce(cases);
  applyFilters();
  const disputed = cases.filter(isDisputed).length;
  const report = [
    `Loaded ${plural(counts.loaded, "decision")}.`,
    counts.known && `Already here: ${counts.known}.`,
    counts.older && `Passed over, as this browser has newer work: ${counts.older}.`,
    counts.elsewhere && `Kept for messages that are not on this page: ${counts.elsewhere}.`,
    counts.stale && `Not applied, as the message, warnings, draft or evidence changed: ${counts.stale}.`,
    disputed && `Reviewers disagree on ${plural(disputed, "message")}.`,
  ];
  say(present(report).join(" "), counts.stale + disputed > 0);
}

function clearEdits(prefix, what) {
  if (!confirm(`Remove ${what} from this browser? Whatever is not in a saved file will be lost.`))
    return;
  clearStored(prefix);
  setAside.clear();
  reviewer = byId("reviewer").value = "";
  recallDecisions();
  show(open);
  byId("unstored").hidden = canStore();
  say(`Removed ${what} from this browser.`);
}

function startSaving() {
  const [name, file] = [byId("reviewer"), byId("file")];
  const remembered = recall("reviewer");
  reviewer = name.value = typeof remembered === "string" ? remembered : "";
  recallDecisions();
  name.onchange = () => {
    say("");
    signAs((name.value = oneLine(name.value)));
  };
  // Enter goes back to the case, where the shortcuts work.
  name.addEventListener("keydown", ({ key }) => key === "Enter" && byId("title")?.focus());
  byId("save").onclick = saveReview;
  byId("load").onclick = () => file.click();
  file.onchange = async () => {
    if (file.files[0]) loadReview(await file.files[0].text().catch(() => ""));
    file.value = ""; // so that the same file can be chosen again
  };
  byId("clear-run").onclick = () => clearEdits(RUN_PREFIX, "this run's edits and decisions");
  byId("clear-all").onclick = () => clearEdits(PREFIX, "every run's edits and decisions");
  byId("unstored").hidden = canStore();
  document.addEventListener("decided", () => {
    if (unstored.size) byId("unstored").hidden = false;
  });
  addEventListener("storage", ({ key }) => {
    if (key === null || key.startsWith(RUN_PREFIX)) recallDecisions();
  });
  addEventListener("pageshow", (event) => event.persisted && recallDecisions());
  addEventListener("beforeunload", (event) => isAtRisk() && event.preventDefault());
}
