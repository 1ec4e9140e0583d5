// What a reviewer must know of a message and its draft, in plain words.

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
};

function urgentWarning(record) {
  if (routeOf(record) !== "urgent") return null;
  const raisers = current(record).filter((d) => d.route === "urgent");
  return callout(
    "bad",
    "Urgent: read this now",
    raisers.length > 0 && `Marked urgent by ${raisers.map((d) => d.reviewer || "you").join(", ")}.`,
    record.urgent_reason && `Reason: ${record.urgent_reason}.`,
    record.urgent_words && ["These words raised it:", quote(record.urgent_words)],
    record.urgent_sentence && ["The chart says:", quote(record.urgent_sentence)],
  );
}

function messageWarnings(record) {
  const unread = record.unread_notes.map(({ note_id: id, date, reason }) =>
    el("li", {}, `${id} (${date ?? "undated"}): ${reason}`),
  );
  const codes = new Set([...record.warnings, ...(unread.length ? ["unread_notes"] : [])]);
  return [...codes].map((code) =>
    callout(
      "warn",
      about.flags[code],
      WARNINGS[code],
      code === "unread_notes" && el("ul", {}, unread),
    ),
  );
}

function whyNoDraft(record) {
  if (record.failure) return callout("bad", "No draft: drafting failed", record.failure);
  if (record.draft) return null;
  if (!wantsDraft(record)) return callout("plain", "No draft", NO_DRAFT[record.route]);
  const reason = "Nothing was found that answers this. The record may still hold an answer.";
  return callout("warn", "No draft", reason);
}

function draftWarnings(record, rows) {
  const { appended_citations: appended, dropped_citations: dropped, unanswered } = record;
  return [
    record.method === "fallback" &&
      callout(
        "warn",
        about.flags.fallback,
        "The writer's output was unusable, so the evidence is quoted in its place.",
      ),
    unanswered.length > 0 &&
      callout(
        "warn",
        "Left open",
        unanswered.map((ask) => quote(ask)),
      ),
    record.question_back &&
      callout("plain", "The model would ask (not checked)", quote(record.question_back)),
    appended.length > 0 &&
      callout(
        "appended",
        "Extra citations: not support",
        el("p", {}, "These seemed relevant, but support no sentence of this draft."),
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
