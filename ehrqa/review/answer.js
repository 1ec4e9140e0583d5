// The question and the answer, whose sentences point at their evidence.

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

const NO_DRAFT = {
  administrative: "This seems to be about paperwork or scheduling, so no draft was written.",
  no_reply: "This seems to ask for nothing, so no draft was written.",
};
const WARNINGS = {
  sensitive: "The draft may disclose something that is better said in person.",
  notes_disagree: "Two notes differ on this, and it is not clear which holds.",
  proxy: "Check that the sender may see what a reply discloses.",
  not_english: "Routing and drafts are less reliable in other languages.",
  text_dropped: "The writer added something that cited nothing. It was removed.",
};

const callout = (kind, title, ...body) =>
  el(`div.callout.${kind}`, {}, el("strong", {}, title), ...body);
const pane = (kind, title, ...body) =>
  el(
    `section.pane.${kind}`,
    {},
    el("header", {}, el("h3", {}, title)),
    el("div.scroll", {}, ...body),
  );

function questionPane(record) {
  const part = (kind, title, text) =>
    text && [el("h4", {}, title), el(`p.${kind}`, { dir: "auto" }, oneLine(text))];
  return pane(
    "question",
    "Question",
    part("asked", "As rewritten by the model", record.rewritten_question),
    part("asked", "Asked", record.question),
    part("narrative", "In the patient's words", record.narrative),
  );
}

// A button that goes to a note sentence.
function chip(id, rows) {
  const row = rows.get(id);
  return el(
    "button.chip",
    { ariaLabel: `Go to note sentence ${id}`, disabled: !row, onclick: () => row.focus() },
    id,
  );
}

// Lights the evidence of the claim under the pointer, or else of the one in focus.
function highlighter(rows) {
  const active = { pointer: null, focus: null };
  return (source, ids) => {
    active[source] = ids;
    if (source === "focus" && ids) active.pointer = null;
    const lit = new Set(active.pointer ?? active.focus ?? []);
    rows.forEach((row, id) => row.classList.toggle("lit", lit.has(id)));
    // Last to first, so that all show if they fit. On a narrow screen the note has no scroll bar
    // of its own, and scrolling the page would take the answer away.
    for (const id of [...(ids ?? [])].reverse()) {
      const note = rows.get(id)?.parentElement;
      if (note && note.scrollHeight > note.clientHeight)
        rows.get(id).scrollIntoView({ block: "nearest" });
    }
  };
}

function claim(kind, ids, rows, highlight, ...body) {
  const quotes = ids
    .filter((id) => rows.has(id))
    .map((id) => [...rows.get(id).querySelectorAll(".heading, .text")])
    .map((parts) => parts.map((part) => part.textContent).join(""));
  const properties = {
    tabIndex: 0,
    onpointerenter: () => highlight("pointer", ids),
    onpointerleave: () => highlight("pointer", null),
  };
  const element = el(
    `div.claim.${kind}`,
    properties,
    ...body,
    quotes.length > 0 &&
      el(
        "details",
        {},
        el("summary", {}, "Cited text"),
        quotes.map((text) => el("blockquote", { dir: "auto" }, text)),
      ),
  );
  element.addEventListener("focusin", () => highlight("focus", ids));
  element.addEventListener("focusout", () => highlight("focus", null));
  return element;
}

function answerSentence(record, sentence, rows, highlight) {
  const { text, citations, date, problem } = sentence;
  let verdict = sentence.check;
  if (record.method === "fallback" && verdict === "verbatim") verdict = "fallback";
  const finding = verdict === "unconfirmed" ? "Possible problem" : "Problem found";
  return claim(
    verdict,
    citations,
    rows,
    highlight,
    el(
      "p",
      { dir: "auto" },
      date && el("time", {}, `(${date}) `),
      headingOf(sentence),
      el("span.text", {}, text),
      " ",
      citations.map((id) => chip(id, rows)),
    ),
    el("p.verdict", {}, CHECKS[verdict]),
    problem && el("p.problem", {}, `${finding}: ${problem.replaceAll("_", " ")}`),
  );
}

function warningsAbove(record) {
  return [
    record.route === "urgent" &&
      callout(
        "bad",
        "Urgent: read this now",
        "No draft was written. These words raised it:",
        el("blockquote", { dir: "auto" }, record.urgent_words),
      ),
    NO_DRAFT[record.route] && callout("plain", about.flags[record.route], NO_DRAFT[record.route]),
    record.failure && callout("bad", `Failed: ${record.failure}`, about.cures[record.failure]),
    record.unread_notes.length > 0 &&
      callout(
        "warn",
        "Unread notes",
        el("p", {}, "These could not be read, or not in full, and may say something else."),
        el(
          "ul",
          {},
          record.unread_notes.map(({ note_id: id, date, reason }) =>
            el("li", {}, `${id} (${date ?? "undated"}): ${reason.replaceAll("_", " ")}`),
          ),
        ),
      ),
    ...record.warnings
      .filter((code) => WARNINGS[code])
      .map((code) => callout("warn", about.flags[code], WARNINGS[code])),
    record.status === "no_evidence" &&
      wantsDraft(record) &&
      callout(
        "warn",
        "No evidence",
        "Nothing was found that answers this, so there is no draft. The record may still hold an answer.",
      ),
    record.method === "fallback" &&
      callout(
        "warn",
        "Fallback",
        "The writer's output was unusable, so the evidence is quoted in its place.",
      ),
  ];
}

function warningsBelow(record, rows) {
  const { appended_citations: appended, dropped_citations: dropped } = record;
  return [
    record.answer.length > 0 &&
      record.unanswered.length > 0 &&
      callout(
        "warn",
        "Left open",
        record.unanswered.map((ask) => el("blockquote", { dir: "auto" }, ask)),
      ),
    appended.length > 0 &&
      callout(
        "appended",
        "Appended citations: not support",
        el("p", {}, "These were selected, but support no sentence of this answer."),
        appended.map((id) => chip(id, rows)),
      ),
    dropped > 0 &&
      callout(
        "warn",
        "Invented citations",
        `Removed ${plural(dropped, "citation")} that the writer made up.`,
      ),
    record.shortened &&
      callout("plain", "Shortened", "Something was left out to meet the word limit."),
  ];
}

function answerPane(record, rows) {
  const highlight = highlighter(rows);
  const aligned = (record.alignment ?? []).map(({ answer_id: id, citations }) =>
    claim(
      "aligned",
      citations,
      rows,
      highlight,
      `Sentence ${id}: `,
      citations.length ? citations.map((c) => chip(c, rows)) : "no support found",
    ),
  );
  return pane(
    "answer",
    "Draft answer",
    warningsAbove(record),
    record.answer.map((sentence) => answerSentence(record, sentence, rows, highlight)),
    warningsBelow(record, rows),
    aligned.length > 0 && [el("h4", {}, "The given answer, aligned to the note"), ...aligned],
  );
}
