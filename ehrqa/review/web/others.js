// Decisions in words, and what other reviewers have said of a case.

function outcomeName(record, outcome) {
  if (outcome === "approved") return "Approved";
  return record.draft ? "Rejected" : "Closed without a reply";
}

function describe(record, { outcome, reviewer: name, at, route }) {
  const done = outcome ? outcomeName(record, outcome) : "Not yet decided";
  const corrected = route ? ` Route corrected to: ${ROUTES[route]}.` : "";
  return `${done} by ${name || "someone unnamed"}, ${when(at)}.${corrected}`;
}

function othersSay(record, startFrom) {
  const words = ({ text }) =>
    text && [
      el("p", {}, "Their words, not checked:"),
      quote(text),
      el("button", { onclick: () => startFrom(text) }, "Start from these words"),
    ];
  const others = current(record).filter(
    (d) => d.reviewer !== reviewer && (d.outcome || d.text || d.route),
  );
  return [
    isDisputed(record) &&
      callout(
        "bad",
        "Reviewers disagree",
        "Settle it before this is handed on: one of them must change their decision or take it back.",
      ),
    others.map((d) => callout("other", describe(record, d), words(d))),
    stale(record).map((d) =>
      callout(
        "warn.stale",
        "Not applied: the message, warnings, draft or evidence changed since",
        el("p", {}, describe(record, d)),
        words(d),
      ),
    ),
  ];
}
