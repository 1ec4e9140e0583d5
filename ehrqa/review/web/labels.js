// Labelling a case's sentences, and the key that is made of the labels.

let isLabelling = about.key_cases > 0;
const setAside = new Map(); // the labels of unticked cases, so that a slip loses nothing

// A failure must never turn into "not relevant", nor a sentence that is not shown get a label.
const canLabel = (record) =>
  !record.failure && wantsDraft(record) && Boolean(record.sentences_digest) && !record.trimmed;
const startingLabel = (sentence) => sentence.key ?? sentence.label ?? "not-relevant";
const isLabelled = (record) =>
  Boolean(mine(record).labels) && mine(record).sentences_digest === record.sentences_digest;

function labelsOf(record) {
  const given = isLabelled(record) ? mine(record).labels : setAside.get(record);
  const labels = new Map(Object.entries(given ?? {}));
  return new Map(sentencesOf(record).map((s) => [s.id, labels.get(s.id) ?? startingLabel(s)]));
}

function tickLabels(record, labels = labelsOf(record)) {
  decide(record, { labels: Object.fromEntries(labels), sentences_digest: record.sentences_digest });
}

function untickLabels(record) {
  setAside.set(record, mine(record).labels);
  decide(record, { labels: null, sentences_digest: null });
}

function strength({ votes, score, confidence }) {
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

function labelChoice(record, sentence, index) {
  const choices = Object.entries(LABELS).map(([label, name]) => {
    const onchange = () => tickLabels(record, labelsOf(record).set(sentence.id, label));
    const input = {
      type: "radio",
      name: `label-${index}`,
      value: label,
      ariaLabel: name,
      onchange,
    };
    return el(`label.${label}`, { title: name }, el("input", input), name[0]);
  });
  const ariaLabel = `Label of sentence ${sentence.id}`;
  return el("span.choice", { role: "radiogroup", ariaLabel }, choices);
}

// Adds the controls to the note's rows. Returns the bar that goes under them, and its update.
function labelControls(record, rows) {
  const sentences = sentencesOf(record);
  sentences.forEach((s, index) =>
    rows.get(s.id).append(strength(s), labelChoice(record, s, index)),
  );
  const onchange = () => (tick.checked ? tickLabels(record) : untickLabels(record));
  const tick = el("input", { id: "reviewed", type: "checkbox", onchange });
  const figure = sentences[0].votes ? "votes for E · S · N" : "confidence";
  const bar = el(
    "p.legend",
    {},
    el("label.tick", {}, tick, " Labels reviewed"),
    Object.entries(LABELS).map(([label, name]) =>
      el("span", {}, el(`b.${label}`, {}, name[0]), name),
    ),
    el(
      "span",
      {},
      `Figures are ${figure}. Labels start as the ${record.in_key ? "key" : "model"}'s.`,
    ),
  );
  function update() {
    const labels = labelsOf(record);
    tick.checked = isLabelled(record);
    for (const sentence of sentences) {
      const [row, label] = [rows.get(sentence.id), labels.get(sentence.id)];
      row.querySelector(`.${label} input`).checked = true;
      row.classList.toggle("changed", label !== startingLabel(sentence));
    }
  }
  return { bar, update };
}

function reviewedKey() {
  return cases.flatMap((record) => {
    const keepsKey = byId("keep-key").checked && record.in_key && canLabel(record);
    if (!isLabelled(record) && !keepsKey) return [];
    const labels = isLabelled(record)
      ? [...labelsOf(record)]
      : sentencesOf(record).flatMap((s) => (s.key ? [[s.id, s.key]] : []));
    const answers = labels.map(([sentence_id, relevance]) => ({ sentence_id, relevance }));
    return [{ case_id: record.case_id, answers, sentences_digest: record.sentences_digest }];
  });
}

function showLabelling() {
  const count = cases.filter(isLabelled).length;
  byId("key").hidden = !isLabelling;
  byId("labelled").textContent = `Labels reviewed: ${plural(count, "case")}`;
  byId("download").disabled = count === 0;
}

function startLabelling() {
  const keyed = cases.filter((record) => record.in_key && canLabel(record)).length;
  if (keyed) {
    const share = keyed < about.key_cases ? `${number(keyed)} of the` : "the";
    byId("keep-key-label").hidden = false;
    byId("keep-key-label").lastElementChild.textContent =
      `Include ${share} given key's ${plural(about.key_cases, "case")}`;
  }
  byId("labelling").checked = isLabelling;
  byId("labelling").onchange = ({ target }) => {
    isLabelling = target.checked;
    showLabelling();
    show(open);
  };
  byId("download").onclick = () => download("reviewed-key.json", reviewedKey());
  document.addEventListener("decided", showLabelling);
  showLabelling();
}
