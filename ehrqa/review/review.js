// A reviewer's labels. They live in memory only, as browser storage would outlast the file.

const corrections = new Map(); // sentence to label
const reviewed = new Set(); // cases
let downloaded = snapshot();

// A failed case has no labels to correct, and a failure must never turn into "not relevant".
const isReviewable = (record) => record.status !== "failed" && wantsDraft(record) && record.sentences.length > 0;
const startingLabel = (sentence) => sentence.key ?? sentence.label ?? "not-relevant";
const currentLabel = (sentence) => corrections.get(sentence) ?? startingLabel(sentence);

function correct(record, sentence, label) {
  if (label === startingLabel(sentence)) corrections.delete(sentence);
  else corrections.set(sentence, label);
  setReviewed(record, true);
}

function setReviewed(record, isReviewed) {
  if (isReviewed) reviewed.add(record);
  else reviewed.delete(record);
  document.dispatchEvent(new CustomEvent("review", { detail: record }));
}

function keyEntry(record, labelOf) {
  return {
    case_id: record.case_id,
    answers: record.sentences.map((s) => ({ sentence_id: s.id, relevance: labelOf(s) })),
    sentences_digest: record.sentences_digest,
  };
}

function reviewedKey() {
  const keepsKey = byId("keep-key").checked;
  return cases.flatMap((record) => {
    if (reviewed.has(record)) return [keyEntry(record, currentLabel)];
    if (!(keepsKey && record.in_key && isReviewable(record))) return [];
    const entry = keyEntry(record, (sentence) => sentence.key);
    return [{ ...entry, answers: entry.answers.filter((answer) => answer.relevance) }];
  });
}

function snapshot() {
  return JSON.stringify([...reviewed].map((record) => keyEntry(record, currentLabel)));
}

const hasUnsavedWork = () => reviewed.size > 0 && snapshot() !== downloaded;
// Corrections to a case that was unticked are in no download.
const hasLooseCorrections = () =>
  cases.some((record) => !reviewed.has(record) && record.sentences.some((s) => corrections.has(s)));

function showProgress() {
  const unsaved = hasUnsavedWork();
  byId("progress").textContent =
    `${number(reviewed.size)} reviewed${unsaved ? ", not downloaded" : ""}`;
  byId("progress").classList.toggle("unsaved", unsaved);
  byId("download").disabled = reviewed.size === 0;
}

function downloadKey() {
  const file = new Blob([JSON.stringify(reviewedKey(), null, 1)], { type: "application/json" });
  el("a", { href: URL.createObjectURL(file), download: "reviewed-key.json" }).click();
  downloaded = snapshot();
  showProgress();
}

function startReview() {
  const keyed = cases.filter((record) => record.in_key && isReviewable(record)).length;
  if (keyed) {
    const share = keyed < about.key_cases ? `${number(keyed)} of the` : "the";
    byId("keep-key-label").hidden = false;
    byId("keep-key-label").lastElementChild.textContent =
      `Include ${share} given key's ${plural(about.key_cases, "case")}`;
  }
  byId("download").onclick = downloadKey;
  document.addEventListener("review", showProgress);
  addEventListener("beforeunload", (event) => {
    if (hasUnsavedWork() || hasLooseCorrections()) event.preventDefault();
  });
  showProgress();
}
