// The note: each sentence with its votes or score, its part in the answer, and its label.

let onlyEvidence = false;

function strength(sentence) {
  const { votes, score, confidence } = sentence;
  const bar = el("span.bar");
  const parts = votes ?? [confidence, 0, 1 - confidence];
  Object.keys(LABELS).forEach((label, index) => {
    bar.appendChild(el(`i.${label}`)).style.flexGrow = parts[index];
  });
  const title = votes
    ? `Votes: ${votes[0]} essential, ${votes[1]} supplementary, ${votes[2]} not relevant. Confidence ${confidence}.`
    : `Confidence ${confidence}. The model's own score is ${score}.`;
  const figure = votes ? votes.join(" · ") : confidence.toFixed(2);
  return el("span.strength", { title, role: "img", ariaLabel: title }, bar, figure);
}

function labelChoice(record, sentence, index, row) {
  const showChange = () => row.classList.toggle("changed", corrections.has(sentence));
  showChange();
  const choices = Object.entries(LABELS).map(([label, name]) => {
    const input = el("input", {
      type: "radio",
      name: `label-${index}`,
      value: label,
      ariaLabel: name,
      checked: label === currentLabel(sentence),
      onchange() {
        correct(record, sentence, label);
        showChange();
      },
    });
    return el(`label.${label}`, { title: name }, input, name[0]);
  });
  return el(
    "span.choice",
    { role: "radiogroup", ariaLabel: `Label of sentence ${sentence.id}` },
    choices,
  );
}

function noteRow(record, sentence, index, isCited) {
  const isAppended = record.appended_citations.includes(sentence.id);
  const unused = isAppended
    ? tag("appended", "Appended, not support")
    : tag("plain", "Selected, not cited");
  const row = el(
    `div.sentence.${isCited ? "cited" : ""}.${sentence.selected ? "selected" : ""}`,
    { tabIndex: -1 },
    el("span.id", {}, sentence.id),
    el(
      "div.body",
      {},
      headingOf(sentence),
      el("span.text", { dir: "auto" }, sentence.text),
      !isCited && (sentence.selected || isAppended) && unused,
      sentence.key_error && tag(sentence.key_error, about.flags[sentence.key_error]),
    ),
  );
  if (isReviewable(record))
    row.append(strength(sentence), labelChoice(record, sentence, index, row));
  return row;
}

// What stands between a sentence and the one before it.
function dividers(previous, sentence) {
  const { id, note_id: note, date, section, paragraph, text } = sentence;
  const newNote = note !== previous?.note_id;
  const newSection = section && (newNote || section !== previous?.section);
  // A chart's sentences are numbered before the first stage picks some, so a jump is a gap.
  const skipped = note === undefined ? 0 : id - (previous?.id ?? 0) - 1;
  return [
    skipped > 0 && el("p.gap", {}, `${plural(skipped, "sentence")} not shown`),
    newNote && el("h4.source", {}, `Note ${note}`, date && el("time", {}, date)),
    previous && !newNote && !(skipped > 0) && paragraph !== previous.paragraph && el("hr"),
    newSection && !text.includes(section) && el("h5", {}, section),
  ];
}

function legend(record) {
  const figure = record.sentences[0].votes
    ? "Figures are votes for E · S · N."
    : "Figures are confidence.";
  const source = record.in_key ? "key" : "model";
  return el(
    "p.legend",
    {},
    Object.entries(LABELS).map(([label, name]) =>
      el("span", {}, el(`b.${label}`, {}, name[0]), name),
    ),
    el("span", {}, `${figure} Labels start as the ${source}'s.`),
  );
}

// Returns the pane, and its rows by sentence id.
function notePane(record) {
  const cited = new Set(record.answer.flatMap((sentence) => sentence.citations));
  const rows = new Map(
    record.sentences.map((s, i) => [s.id, noteRow(record, s, i, cited.has(s.id))]),
  );
  const body = el(
    "div.scroll",
    {},
    record.sentences.flatMap((s, i) => [...dividers(record.sentences[i - 1], s), rows.get(s.id)]),
    !rows.size && el("p.empty", {}, "This case has no note sentences."),
  );
  const applyFilter = () =>
    body.classList.toggle("only-evidence", onlyEvidence && isReviewable(record));
  applyFilter();
  const toggle = el("input", {
    type: "checkbox",
    checked: onlyEvidence,
    onchange() {
      onlyEvidence = toggle.checked;
      applyFilter();
    },
  });
  const selected = record.sentences.filter((sentence) => sentence.selected).length;
  const pane = el(
    "section.pane.note",
    {},
    el(
      "header",
      {},
      el("h3", {}, "Note"),
      isReviewable(record) && [
        el("span", {}, `${selected} of ${plural(rows.size, "sentence")} selected`),
        el("label", {}, toggle, " Evidence only"),
      ],
    ),
    body,
    isReviewable(record) && legend(record),
  );
  return { pane, rows };
}
