// What the search and each filter look for.

const STATES = {
  edited: "Edited",
  approved: "Approved",
  rejected: "Rejected",
  disputed: "Reviewers disagree",
};
// For each filter, its choices as [name, test].
const choices = (names, test) =>
  Object.fromEntries(
    Object.entries(names).map(([value, name]) => [value, [name, (r) => test(r, value)]]),
  );
const FILTERS = {
  progress: {
    todo: ["To do", (record) => !isDone(record)],
    ...choices(
      { ...STATES, rejected: "Rejected or closed" },
      (record, state) => stateOf(record) === state,
    ),
    stale: ["Changed since review", (record) => stale(record).length > 0],
    reviewed: ["Labels reviewed", isLabelled],
    unreviewed: ["Labels not reviewed", (record) => canLabel(record) && !isLabelled(record)],
  },
  routed: choices(ROUTES, (record, route) => routeOf(record) === route),
  status: choices(STATUSES, (record, status) => record.status === status),
  flag: choices(about.flags, (record, flag) => record.flags.includes(flag)),
};

const searchTexts = new Map();

const fold = (text) => oneLine(text).normalize("NFKC").toLowerCase();
const foldedPart = (part) =>
  (part.folded ??= fold(
    present([part.text, part.note_id, part.heading, part.before, part.after]).join(" "),
  ));

// The chart is only read for a word that the message and its draft lack.
function hasWord(record, word) {
  const { case_id, patient_id, question, rewritten_question, narrative, failure, draft } = record;
  if (!searchTexts.has(record))
    searchTexts.set(
      record,
      fold(
        [case_id, patient_id, question, rewritten_question, narrative, failure, draft].join(" "),
      ),
    );
  return (
    searchTexts.get(record).includes(word) ||
    partsOf(record).some((part) => foldedPart(part).includes(word))
  );
}
