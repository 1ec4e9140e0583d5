// The message and the model's draft, with what a reviewer must know of them in plain words.

const CHECKS = {
  verbatim: "Quoted from the chart",
  unchecked: "Written, not checked",
  supported: "Supported by its citations",
  moved: "Supported once its citation was moved",
  rewritten: "Supported after a rewrite",
  unconfirmed: "Unconfirmed: compare it with the cited text",
  replaced: "Failed the check: evidence quoted instead",
  site: "Your site's standard wording",
};
const TITLES = { verbatim: "Sentences from the chart", standard: "Your site's standard reply" };
const NO_DRAFT = {
  urgent: "It may be urgent, so it needs a person and not a draft.",
  administrative: "This seems to be about paperwork or scheduling.",
  no_reply: "This seems to ask for nothing.",
};
const WARNINGS = {
  sensitive: "The draft may disclose something that is better said in person.",
  notes_disagree: "Two notes differ on this, and it is not clear which holds.",
  proxy: "Check that the sender may see what a reply discloses.",
  not_english: "Routing and drafts are less reliable in other languages.",
  text_dropped: "Part of the draft failed the check or was too long, and was removed.",
  unsupported_draft: "The model wrote a reply, but the notes did not support it.",
  wrong_language: "The draft is not in the language of the message.",
  not_judged: "No language model was fit to judge this draft, so only the smaller checks were made.",
  newer_notes: "The chart has notes from after this message, which were not read.",
  not_final: "The draft rests on a preliminary result or an unsigned note.",
  held_back: "The chart has confidential text, which was not read and may say something else.",
  not_for_proxy: "Someone else wrote, and the answer touches a matter that they may not know of.",
  unread_language: "It could not be checked for an emergency. Have it translated now.",
  unread_notes: "These could not be read, or not in full, and may say something else.",
  fallback: "The writer's output was unusable, so the evidence is quoted in its place.",
  dropped: "The writer made up a citation, which was removed.",
  shortened: "Something was left out to meet the word limit.",
};

function messageSection(record) {
  const part = (title, text) => text && [title && el("h4", {}, title), el("p.words", { dir: "auto" }, text.trim())];
  const warning = (code) =>
    WARNINGS[code] &&
    callout("warn", about.flags[code], WARNINGS[code], code === "unread_notes" && record.unread_notes.map((n) => quote(n)));
  return el(
    "section.message",
    {},
    record.drafted_route === "urgent" &&
      callout(
        "bad",
        "Urgent: read this now",
        record.urgent_reason && `Reason: ${record.urgent_reason}.`,
        record.urgent_words && quote(record.urgent_words),
        record.urgent_sentence && ["The chart says:", quote(record.urgent_sentence)],
      ),
    record.thread.length > 0 && [el("h4", {}, "Earlier in this thread"), record.thread.map((text) => quote(text))],
    el("h3", {}, "Message"),
    part(null, record.narrative),
    part(record.narrative && "The question", record.question),
    part("As rewritten by the model", record.rewritten_question),
    record.flags.map(warning),
  );
}

function draftSection(record, chart) {
  const chip = (id) => el("button.chip", { ariaLabel: `Open sentence ${id}`, onclick: () => chart.goTo(id) }, id);
  function claim({ text, citations, date, heading, problem, check }) {
    const [on, off] = [() => chart.light(citations), () => chart.light([])];
    return el(
      `div.claim.${check}`,
      { tabIndex: 0, onpointerenter: on, onfocus: on, onpointerleave: off, onblur: off },
      el("p", { dir: "auto" }, date && `(${date}) `, heading && el("b", {}, `${heading}: `), text, " ", citations.map(chip)),
      el("p.verdict", {}, CHECKS[check], problem && ` (${problem})`),
    );
  }
  const why = NO_DRAFT[record.drafted_route] ?? "Nothing was found that answers this. The record may still hold an answer.";
  return el(
    "section.draft",
    {},
    el("h3", {}, TITLES[record.method] ?? "The model's draft"),
    record.failure ? callout("bad", "No draft: drafting failed", record.failure) : !record.draft && callout("", "No draft", why),
    record.answer.map(claim),
    record.draft && record.unanswered.length > 0 && callout("warn", "Left open", record.unanswered.map((ask) => quote(ask))),
    record.question_back && callout("", "The model would ask (not checked)", quote(record.question_back)),
    record.appended_citations.length > 0 &&
      callout("", "These seemed relevant, but support no sentence", record.appended_citations.map(chip)),
    record.alignment?.map(({ answer_id: id, citations }) => el("p", {}, `Given sentence ${id}: `, citations.map(chip))),
  );
}
