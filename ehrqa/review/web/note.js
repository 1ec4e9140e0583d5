// The chart: each note's sentences, with what the note says around them.

let onlyEvidence = false;

const context = (text) => text && el("p.context", { dir: "auto" }, text);
const sourceOf = ({ note_id: note, date }) => [
  el("time", {}, date ?? "Undated"),
  el("span", {}, `Note ${note}`),
];

// Whether the page lacks text between two sentences. A chart's sentences are numbered before the
// first stage picks some, so a jump is a gap, unless `after` alone fills it.
function gapBetween(previous, sentence) {
  if (sentence.after_cut) return "Text not shown";
  const skipped = sentence.note_id ? sentence.id - (previous?.id ?? 0) - 1 : 0;
  if (!(skipped > 0)) return null;
  if (!previous?.after && !sentence.before) return `${plural(skipped, "sentence")} not shown`;
  return sentence.before && previous?.note_id === sentence.note_id ? "Text not shown" : null;
}

function noteRow(record, sentence, isCited, rows) {
  const isAppended = record.appended_citations.includes(sentence.id);
  const pointer = (id, text) =>
    id && el("button.tag.warn", { onclick: () => goTo(rows.get(id)) }, `${text}: see ${id}`);
  return el(
    `div.sentence.${isCited ? "cited" : ""}.${sentence.selected ? "selected" : ""}`,
    { tabIndex: -1 },
    el("span.id", {}, sentence.id),
    el(
      "div.body",
      {},
      headingOf(sentence),
      el("span.text", { dir: "auto" }, sentence.text),
      !isCited && isAppended && tag("appended", "Extra, not support"),
      !isCited && !isAppended && sentence.selected && tag("plain", "Relevant, not cited"),
      pointer(sentence.outdated_by, "Out of date"),
      pointer(sentence.disputed_by, "Another note differs"),
      sentence.key_error && tag(sentence.key_error, about.flags[sentence.key_error]),
    ),
  );
}

// One element for each note, which is open if it holds evidence.
function notes(sentences, rows, opensAll) {
  const elements = [];
  let note;
  sentences.forEach((sentence, index) => {
    const [previous, row] = [sentences[index - 1], rows.get(sentence.id)];
    const { section, text, before } = sentence;
    const gap = gapBetween(previous, sentence);
    const divider = gap && el("p.gap", {}, gap);
    const isNew = !previous || previous.note_id !== sentence.note_id;
    if (isNew) {
      const title = sentence.note_id && el("summary.source", {}, sourceOf(sentence));
      note = title ? el("details", { open: opensAll }, title) : el("div");
      elements.push(divider, note);
    }
    const isRuled = !isNew && !previous.after && sentence.paragraph !== previous.paragraph;
    const isNewSection = section && (isNew || section !== previous.section);
    const body = [
      !isNew && (divider || (isRuled && el("hr"))),
      context(before),
      isNewSection && !text.includes(section) && el("h5", {}, section),
      row,
      context(sentence.after),
    ];
    note.append(...present(body));
    if (row.matches(".cited, .selected")) note.open = true;
  });
  // With no evidence to show, the last note is the likeliest to be wanted.
  if (note && !elements.some((element) => element?.open)) note.open = true;
  return elements;
}

// Returns the pane, its rows by sentence id, and what brings its labels up to date.
function notePane(record) {
  const sentences = sentencesOf(record);
  const cited = new Set(record.answer.flatMap((sentence) => sentence.citations));
  const rows = new Map();
  for (const s of sentences) rows.set(s.id, noteRow(record, s, cited.has(s.id), rows));
  const labels = isLabelling && canLabel(record) ? labelControls(record, rows) : null;
  const noteCount = new Set(sentences.map((s) => s.note_id)).size;
  const selected = sentences.filter((sentence) => sentence.selected).length;
  const body = el(
    `div.scroll.${labels ? "labelling" : ""}`,
    {},
    record.trimmed &&
      callout(
        "warn",
        "This chart is too long for the page",
        "Only the evidence and the text around it are shown.",
      ),
    notes(sentences, rows, Boolean(labels) || noteCount === 1),
    !rows.size && el("p.empty", {}, "No note text comes with this message."),
  );
  const filter = (isOn) => body.classList.toggle("only-evidence", isOn && Boolean(labels));
  filter(onlyEvidence);
  const onchange = ({ target }) => filter((onlyEvidence = target.checked));
  const toggle = el("input", { type: "checkbox", checked: onlyEvidence, onchange });
  const header = el(
    "header",
    {},
    el("h3", {}, "Chart"),
    labels
      ? [
          el("span", {}, `${selected} of ${plural(rows.size, "sentence")} selected`),
          el("label", {}, toggle, " Evidence only"),
        ]
      : sentences[0]?.note_id &&
          el("span", {}, `From ${plural(noteCount, "note")}. The record may hold more.`),
  );
  const back = rows.size > 0 && el("button.back", { onclick: goBack }, "Back to the reply");
  const pane = el("section.pane.note", {}, header, body, labels?.bar, back);
  return { pane, rows, update: labels?.update };
}
