// The reply: editing it, and approving or rejecting it.

// Returns the section and its update, which leaves the text box alone while it is in step.
function replySection(record) {
  let isEditing = false;
  // The second half of a double click would land on the button that took this one's place.
  const button = (id, text, act, kind = "") =>
    el(`button.${kind}`, { id, onclick: (event) => event.detail < 2 && act() }, text);
  // Spelling and grammar checkers may send the text away.
  const box = el("textarea", {
    id: "reply",
    dir: "auto",
    rows: 5,
    maxLength: LONGEST_REPLY,
    value: record.draft,
    oninput: edit,
  });
  for (const name of ["spellcheck", "writingsuggestions", "data-gramm"])
    box.setAttribute(name, "false");
  for (const name of ["autocomplete", "autocorrect"]) box.setAttribute(name, "off");
  const untouched = box.value.trim(); // the draft, with line ends as a text box has them
  const typed = () => (box.value.trim() === untouched ? null : box.value);

  function edit() {
    isEditing = true;
    if (typed() !== mine(record).text) decide(record, { text: typed(), outcome: null });
  }

  function openEditor() {
    isEditing = true;
    update();
    box.focus();
  }

  function startFrom(text) {
    if (typed()?.trim() && !confirm("Replace your words? They will be lost.")) return;
    box.value = text;
    edit();
    openEditor();
  }

  function conclude(outcome) {
    if (!hasName("to approve or reject")) return;
    decide(record, { text: typed(), outcome });
    (onward.hidden ? state : onward).focus();
  }

  function takeBack() {
    decide(record, { outcome: null });
    change.focus();
  }

  const approve = button("approve", "", () => conclude("approved"), "approve");
  const change = button("edit", record.draft ? "Edit" : "Write a reply", openEditor);
  const reject = button("reject", record.draft ? "Reject" : "Close without a reply", () =>
    conclude("rejected"),
  );
  const restore = button("restore", "Restore the draft", () => startFrom(record.draft));
  const undo = button("undo", "Take back", takeBack);
  const onward = button("onward", "Next message", () => step(1), "approve");
  const state = el("p", { id: "state", role: "status", tabIndex: -1 });
  const caution = el("p.unchecked-note");
  const editor = el(
    "div.editor",
    {},
    el("label", { htmlFor: "reply" }, "Your reply"),
    box,
    caution,
  );
  const others = el("div.others");

  function update() {
    const { text, outcome } = mine(record);
    if (text !== typed()) box.value = text ?? record.draft;
    editor.hidden = !isEditing && text === null;
    caution.textContent =
      text === null ? "" : "Your words are not checked: no verdict or citation covers them.";
    approve.textContent = `Approve ${text === null && record.draft ? "the draft" : "your reply"}`;
    approve.disabled = !box.value.trim();
    approve.hidden = Boolean(outcome) || (!record.draft && editor.hidden);
    reject.hidden = Boolean(outcome);
    restore.hidden = Boolean(outcome) || text === null || !record.draft;
    undo.hidden = !outcome;
    onward.hidden = !outcome || !neighbour(1);
    state.className = outcome ?? "";
    state.textContent = outcome ? describe(record, mine(record)) : "";
    // Redrawing would swallow a click that began as the name box lost the focus.
    const said = el("div", {}, othersSay(record, startFrom));
    if (said.textContent !== others.textContent) fill(others, said);
  }

  const buttons = el("div.buttons", {}, approve, onward, change, reject, restore, undo);
  return { section: el("section.reply", {}, others, editor, state, buttons), update };
}
