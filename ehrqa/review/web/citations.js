// From a sentence of the draft to its place in the chart, and back.

let cameFrom;

// Scrolls the chart alone. On a narrow screen it has no scroll bar, so the reply stays in view.
function reveal(row) {
  if (!row) return;
  row.parentElement.open = true;
  const pane = row.closest(".scroll");
  const [inner, outer] = [row.getBoundingClientRect(), pane.getBoundingClientRect()];
  const margin = outer.height / 6;
  if (inner.top < outer.top + margin || inner.bottom > outer.bottom - margin)
    pane.scrollTop += inner.top - outer.top - 2 * margin;
}

function goTo(row) {
  if (!row) return;
  if (!document.activeElement.closest(".note")) cameFrom = document.activeElement;
  reveal(row);
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "center" });
}

function goBack() {
  (cameFrom?.isConnected && cameFrom !== document.body ? cameFrom : byId("title")).focus();
}

function chip(id, rows) {
  const row = rows.get(id);
  const ariaLabel = `Open the note at sentence ${id}`;
  return el("button.chip", { ariaLabel, disabled: !row, onclick: () => goTo(row) }, id);
}

// Lights the evidence of the claim under the pointer, or else of the one in focus.
function highlighter(rows) {
  const active = { pointer: null, focus: null };
  return (source, ids) => {
    active[source] = ids;
    if (source === "focus" && ids) active.pointer = null;
    const lit = new Set(active.pointer ?? active.focus ?? []);
    rows.forEach((row, id) => row.classList.toggle("lit", lit.has(id)));
    // Last to first, so that all show if they fit.
    [...(ids ?? [])].reverse().forEach((id) => reveal(rows.get(id)));
  };
}

// A cited sentence between its neighbours, for a screen that cannot show the chart beside it.
function excerpt(record, id) {
  const sentences = sentencesOf(record);
  const index = sentences.findIndex((sentence) => sentence.id === id);
  if (index < 0) return null;
  const [previous, sentence, next] = [-1, 0, 1].map((step) => sentences[index + step]);
  const adjoin = (a, b) => a && b && a.note_id === b.note_id && !gapBetween(a, b);
  return quote(
    sentence.note_id && el("p.from", {}, sourceOf(sentence), sentence.section),
    context(sentence.before ?? (adjoin(previous, sentence) && (previous.after ?? previous.text))),
    el("mark", {}, headingOf(sentence), sentence.text),
    context(sentence.after ?? (adjoin(sentence, next) && next.text)),
  );
}
