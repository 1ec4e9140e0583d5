// The whole chart: every note as it was written, with the evidence and a search's hits marked.

const LABELS = { essential: "Essential", supplementary: "Supplementary", "not-relevant": "Not relevant" };
const sentencesOf = (record) => record.notes.flatMap((note) => note.parts.filter((part) => part.id));
const textOf = (note) => note.parts.map((part) => part.text ?? (part.id ? "" : part)).join("");

function marked(text, query) {
  if (!query) return text;
  const pattern = new RegExp(`(${query.replace(/[^\w\s]/g, "\\$&").replace(/\s+/g, "\\s+")})`, "i");
  return text.split(pattern).map((piece, place) => (place % 2 ? el("mark", {}, piece) : piece));
}

// Tables are drawn with pipes. Each cell is padded to its column, so that values stay under their names.
function columnWidths(text) {
  const widths = [];
  for (const line of text.split("\n").filter((one) => one.includes(" | ")))
    line.split(" | ").forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, cell.length)));
  return widths;
}
const aligned = (text, widths) =>
  text.replace(/^.* \| .*$/gm, (line) =>
    line.split(" | ").map((cell, at) => cell.padEnd(Math.min(widths[at] ?? 0, 40))).join(" | "),
  );

function chartPane(record) {
  const cited = new Set(record.answer.flatMap((sentence) => sentence.citations));
  const isLabelling = byId("labelling").checked && record.can_label;
  const labels = Object.fromEntries(
    sentencesOf(record).map((s) => [s.id, record.labels?.[s.id] ?? s.label ?? "not-relevant"]),
  );
  const save = (isFinished) => {
    record.labels = labels;
    change(record, "labels", { labels, is_finished: isFinished }).then(refresh, complain);
  };
  let query = "";

  // A click alone changes a label: no arrow key and no letter does.
  const labelButtons = ({ id }) =>
    el(
      "span.choice",
      {},
      Object.entries(LABELS).map(([label, title]) => {
        const onclick = ({ target }) => {
          labels[id] = label;
          for (const other of target.parentElement.children) other.ariaPressed = String(other === target);
          save(record.is_labelled);
        };
        const ariaLabel = `${title}: sentence ${id}`;
        return el(`button.${label}`, { title, ariaLabel, ariaPressed: String(labels[id] === label), onclick }, title[0]);
      }),
    );
  const pointer = (id, text) => id && el("button.tag.warn", { onclick: () => goTo(id) }, `${text}: see ${id}`);
  function sentence(part, widths) {
    const title = part.votes ? `Votes: ${part.votes.join(", ")}` : "";
    const kind = cited.has(part.id) ? "cited" : part.selected ? "selected" : "";
    return [
      el(
        `span.sentence.${kind}`,
        { id: `sentence-${part.id}`, tabIndex: -1, title },
        marked(aligned(part.text ?? "", widths), query),
      ),
      kind && el("sup", {}, part.id),
      pointer(part.outdated_by, "Out of date"),
      pointer(part.disputed_by, "Another note differs"),
      part.key_error && tag("warn", about.flags[part.key_error]),
      isLabelling && labelButtons(part),
    ];
  }
  // A note is drawn when it opens, as a chart may have thousands.
  const notes = [...record.notes].reverse().map((note) => {
    const [text, hasEvidence] = [textOf(note), note.parts.some((part) => part.selected || cited.has(part.id))];
    const isTable = /( \| | {3}\S+ {3}|\t)/.test(text);
    const body = el(`div.text.${isTable ? "table" : ""}`, { dir: "auto" });
    const title = el(
      "summary",
      {},
      el("time", {}, note.date ?? "Undated"),
      note.type && el("b", {}, note.type),
      note.note_id && el("span", {}, note.note_id),
      hasEvidence && tag("cited", "Evidence"),
    );
    const element = el("details", { ontoggle: () => body.firstChild || draw() }, title, body);
    const draw = () => {
      const widths = columnWidths(text);
      const part = (one) => (one.id ? sentence(one, widths) : marked(aligned(one, widths), query));
      fill(body, element.open && note.parts.map(part));
    };
    const show = (isOpen) => ((element.open = isOpen), draw());
    return { note, element, show, hasEvidence, lower: oneLine(text).toLowerCase() };
  });
  const found = el("span", { id: "hits", role: "status" });
  const scroll = el("div.scroll", {}, notes.map((one) => one.element));
  function filter() {
    const hits = notes.filter((one) => one.lower.includes(query.toLowerCase()));
    const opensAll = isLabelling || notes.length === 1;
    for (const one of notes) {
      one.element.hidden = !hits.includes(one);
      one.show(query ? hits.indexOf(one) >= 0 && hits.indexOf(one) < 50 : one.hasEvidence || opensAll);
    }
    const whole = record.is_whole ? "" : ". The record may hold more";
    found.textContent = query ? `In ${plural(hits.length, "note")}` : `${plural(notes.length, "note")}${whole}`;
    reveal(scroll.querySelector(query ? "mark" : ".sentence.cited"));
  }
  // It scrolls the chart alone. On a narrow screen that has no scroll bar, so the reply stays in view.
  function reveal(element) {
    if (element) scroll.scrollTop += element.getBoundingClientRect().top - scroll.getBoundingClientRect().top - 80;
  }
  function find(id) {
    const own = notes.find((one) => one.note.parts.some((part) => part.id === id));
    if (own && (!own.element.open || own.element.hidden)) ((own.element.hidden = false), own.show(true));
    return byId(`sentence-${id}`);
  }
  function goTo(id) {
    find(id)?.focus();
    find(id)?.scrollIntoView({ block: "center" });
  }
  function light(ids) {
    scroll.querySelectorAll(".lit").forEach((element) => element.classList.remove("lit"));
    ids.forEach((id) => find(id)?.classList.add("lit"));
    reveal(scroll.querySelector(".lit"));
  }
  const oninput = ({ target }) => ((query = oneLine(target.value)), filter());
  const properties = { id: "chart-search", type: "search", autocomplete: "off", oninput };
  const search = el("input", { ...properties, placeholder: "Search the chart", ariaLabel: "Search the chart" });
  const finish = el("input", { type: "checkbox", id: "labelled", checked: record.is_labelled });
  finish.onchange = () => save(finish.checked);
  const footer = isLabelling && el("label.finish", {}, finish, " I have checked every label");
  const header = el("header", {}, el("h3", {}, "Chart"), found, search);
  return { pane: el("section.pane.chart", {}, header, scroll, footer), start: filter, goTo, light };
}
