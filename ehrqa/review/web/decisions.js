// What reviewers have decided, for every case of the run: `Decision` in outputs/decisions.py.

const UNDECIDED = { outcome: null, text: null, route: null, labels: null, sentences_digest: null };
const LONGEST_REPLY = 100_000;
const INSTANT = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;

let decisions = new Map(); // case id to its decisions by name
let reviewer = ""; // work done before a name is given is kept under none

const nameOf = (d) => JSON.stringify([d.case_id, d.reviewer]);
const timeOf = (decision) => (decision ? Date.parse(decision.at) : 0);
const decisionsOn = (caseId) => [...(decisions.get(caseId)?.values() ?? [])];
const allDecisions = () => [...decisions.keys()].flatMap(decisionsOn);
const twinOf = (decision) => decisions.get(decision.case_id)?.get(nameOf(decision));
const current = (record) => decisionsOn(record.case_id).filter((d) => d.digest === record.digest);
const mine = (record) => current(record).find((d) => d.reviewer === reviewer) ?? UNDECIDED;
const saysSomething = (d) => Boolean(d.outcome || d.text || d.route || d.labels);
const announce = (records) =>
  document.dispatchEvent(new CustomEvent("decided", { detail: present(records) }));

// Those made on another version of the case.
const stale = (record) =>
  decisionsOn(record.case_id).filter((d) => d.digest !== record.digest && saysSomething(d));

// A decision with its own fields and no others, or nothing if the value is not one.
function asDecision(value) {
  const isText = (field) => typeof field === "string";
  const isKey = (names) => (field) => isText(field) && Object.hasOwn(names, field);
  const optional = (test) => (field) => field === null || test(field);
  const tests = {
    case_id: isText,
    digest: isText,
    reviewer: isText,
    at: (at) => isText(at) && INSTANT.test(at) && !Number.isNaN(Date.parse(at)),
    outcome: optional((outcome) => outcome === "approved" || outcome === "rejected"),
    text: optional((text) => isText(text) && text.length <= LONGEST_REPLY),
    route: optional(isKey(ROUTES)),
    labels: optional(
      (labels) =>
        typeof labels === "object" &&
        !Array.isArray(labels) &&
        Object.values(labels).every(isKey(LABELS)),
    ),
    sentences_digest: optional(isText),
  };
  const fields = Object.keys(tests).map((name) => [name, value?.[name] ?? null]);
  return fields.every(([name, field]) => tests[name](field)) && Object.fromEntries(fields);
}

function remember(decision) {
  if (!decisions.has(decision.case_id)) decisions.set(decision.case_id, new Map());
  decisions.get(decision.case_id).set(nameOf(decision), decision);
}

function keep(decision) {
  remember(decision);
  store(nameOf(decision), decision);
}

// Later than the decision that it replaces, even if this computer's clock is behind.
const after = (...earlier) =>
  new Date(Math.max(Date.now(), ...earlier.map((d) => timeOf(d) + 1))).toISOString();

function decide(record, changes) {
  const { case_id, digest } = record;
  const at = after(twinOf({ case_id, reviewer }));
  keep({ case_id, digest, reviewer, ...mine(record), ...changes, at });
  announce([record]);
}

// Takes up what other tabs have stored or cleared.
function recallDecisions() {
  const before = decisions;
  decisions = new Map();
  for (const decision of present(recallAll().map(asDecision)))
    if (!twinOf(decision) || timeOf(decision) > timeOf(twinOf(decision))) remember(decision);
  const stamp = (all, id) => [...(all.get(id) ?? [])].map(([name, d]) => name + d.at).sort() + "";
  announce(cases.filter(({ case_id: id }) => stamp(before, id) !== stamp(decisions, id)));
}

// Another name is another reviewer. Only work that has no name yet takes this one.
function signAs(name) {
  reviewer = name;
  store("reviewer", name || undefined);
  for (const unsigned of name ? allDecisions().filter((d) => !d.reviewer) : []) {
    const earlier = twinOf({ ...unsigned, reviewer });
    const said = Object.entries(unsigned).filter(([, value]) => value !== null);
    const kept = earlier?.digest === unsigned.digest && earlier;
    const signed = { ...UNDECIDED, ...kept, ...Object.fromEntries(said), reviewer };
    if (unsigned.text !== null) signed.outcome = null;
    decisions.get(unsigned.case_id).delete(nameOf(unsigned));
    store(nameOf(unsigned), undefined);
    keep({ ...signed, at: after(earlier, unsigned) });
  }
  announce(cases);
}

// Whoever decides on an urgent message and leaves it so has confirmed the alarm.
const routesGiven = (record) =>
  present(
    current(record).map((d) => d.route ?? (d.outcome && record.route === "urgent" && "urgent")),
  );

function isDisputed(record) {
  const differ = (values) => new Set(present(values)).size > 1;
  const verdict = (d) =>
    d.outcome === "approved" ? `+${oneLine(d.text ?? record.draft)}` : d.outcome;
  return differ(current(record).map(verdict)) || differ(routesGiven(record));
}

// Where a case stands, over all reviewers. The export reaches the same (outputs/reviews.py).
function stateOf(record) {
  if (isDisputed(record)) return "disputed";
  const outcome = current(record).find((d) => d.outcome)?.outcome;
  return outcome ?? (current(record).some((d) => d.text !== null) ? "edited" : "open");
}

const isDone = (record) => ["approved", "rejected"].includes(stateOf(record));

// One reviewer's alarm is enough.
function routeOf(record) {
  const given = routesGiven(record);
  return given.includes("urgent") ? "urgent" : (given[0] ?? record.route);
}
