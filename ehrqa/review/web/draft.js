// The model's draft, whose sentences point at their evidence. A reviewer's words never appear here.

const CHECKS = {
  verbatim: "Quoted from the note",
  unchecked: "Written, not checked",
  supported: "Supported by its citations",
  moved: "Supported once its citation was moved",
  rewritten: "Supported after a rewrite",
  unconfirmed: "Unconfirmed: compare it with the cited text",
  replaced: "Failed the check: evidence quoted instead",
  fallback: "Quoted as a fallback",
};

function claim(record, kind, ids, highlight, ...body) {
  const excerpts = present(ids.map((id) => excerpt(record, id)));
  const properties = {
    tabIndex: 0,
    onpointerenter: () => highlight("pointer", ids),
    onpointerleave: () => highlight("pointer", null),
  };
  const element = el(
    `div.claim.${kind}`,
    properties,
    body,
    excerpts.length > 0 && el("details", {}, el("summary", {}, "Cited text"), excerpts),
  );
  element.addEventListener("focusin", () => highlight("focus", ids));
  element.addEventListener("focusout", () => highlight("focus", null));
  return element;
}

function draftSentence(record, sentence, rows, highlight) {
  const { text, citations, date, problem, check } = sentence;
  const verdict = record.method === "fallback" && check === "verbatim" ? "fallback" : check;
  const finding = verdict === "unconfirmed" ? "Possible problem" : "In the first attempt";
  return claim(
    record,
    verdict,
    citations,
    highlight,
    el(
      "p",
      { dir: "auto" },
      el(
        "span.words",
        {},
        date && el("time", {}, `(${date}) `),
        headingOf(sentence),
        el("span.text", {}, text),
      ),
      " ",
      citations.map((id) => chip(id, rows)),
    ),
    el("p.verdict", {}, CHECKS[verdict]),
    el("p.dropped-note", {}, "Changed or left out in your reply"),
    problem && el("p.problem", {}, `${finding}: ${problem}`),
  );
}

function alignedSentence(record, { answer_id: id, citations }, rows, highlight) {
  const support = citations.length ? citations.map((c) => chip(c, rows)) : "no support found";
  return claim(record, "aligned", citations, highlight, `Sentence ${id}: `, support);
}

// Returns the draft, and what marks the sentences that an edit no longer has.
function draftSection(record, rows) {
  const highlight = highlighter(rows);
  const claims = record.answer.map((sentence) => draftSentence(record, sentence, rows, highlight));
  const aligned = record.alignment.map((each) => alignedSentence(record, each, rows, highlight));
  const section = el(
    "section.draft",
    {},
    el("h3", {}, "The model's draft"),
    whyNoDraft(record),
    claims,
    draftWarnings(record, rows),
    aligned.length > 0 && [el("h4", {}, "The given answer, aligned to the note"), aligned],
  );
  function update() {
    const reply = oneLine(mine(record).text ?? record.draft);
    for (const element of claims) {
      const words = oneLine(element.querySelector(".words").textContent);
      element.classList.toggle("gone", !reply.includes(words));
    }
  }
  return { section, update };
}
