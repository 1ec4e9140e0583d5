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
  site: "Your site's standard wording",
};
const TITLES = { verbatim: "Sentences from the chart", standard: "Your site's standard reply" };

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

// Whether the words are still a whole sentence: a word before or after them may turn their sense.
// A quotation need not end in a full stop, so the draft's other sentences also bound one.
function standsIn(reply, words, drafted) {
  const place = reply.indexOf(words);
  if (place < 0) return false;
  const [head, tail] = [reply.slice(0, place), reply.slice(place + words.length)];
  const starts = /(^|[.!?] )$/.test(head) || drafted.some((other) => head.endsWith(`${other} `));
  const stops = /[.!?]$/.test(words) && /^ [^\p{Ll}]/u.test(tail);
  return starts && (!tail || stops || drafted.some((other) => tail.startsWith(` ${other}`)));
}

// Returns the draft, and what marks the sentences that an edit no longer has.
function draftSection(record, rows) {
  const highlight = highlighter(rows);
  const claims = record.answer.map((sentence) => draftSentence(record, sentence, rows, highlight));
  const aligned = record.alignment.map((each) => alignedSentence(record, each, rows, highlight));
  const section = el(
    "section.draft",
    {},
    el("h3", {}, TITLES[record.method] ?? "The model's draft"),
    whyNoDraft(record),
    claims,
    draftWarnings(record, rows),
    aligned.length > 0 && [el("h4", {}, "The given answer, aligned to the note"), aligned],
  );
  const drafted = claims.map((element) => oneLine(element.querySelector(".words").textContent));
  function update() {
    const { text } = mine(record);
    drafted.forEach((words, index) => {
      const isGone = text !== null && !standsIn(oneLine(text), words, drafted);
      claims[index].classList.toggle("gone", isGone);
    });
  }
  return { section, update };
}
