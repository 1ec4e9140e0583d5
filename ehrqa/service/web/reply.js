// The reviewer's reply and decision. Each is saved as it happens.

const SAVE_AFTER_MS = 400;
const CHECK_AFTER_MS = 1500;

function replySection(record) {
  const editor = el("textarea", { id: "reply", dir: "auto", ariaLabel: "Reply", value: record.text ?? record.draft });
  const [advice, state] = [el("div", { id: "advice" }), el("p", { id: "state", role: "status" })];
  const isQuoted = record.answer.some(({ check }) => ["verbatim", "replaced"].includes(check));
  const act = (action, body) => change(record, action, body).then(() => say(""), complain).then(refresh);
  let [saving, checking, saved] = [null, null, editor.value];

  function save() {
    clearTimeout(saving);
    const text = editor.value;
    if (text === saved || editor.readOnly) return;
    change(record, "edit", { text }).then(() => ((saved = text), say(""), refresh()), complain);
  }
  async function check() {
    const text = editor.value;
    const found = text === record.draft ? [] : await call(`messages/${record.id}/check`, { text }).catch(() => null);
    if (text !== editor.value) return;
    const doubts = found?.filter(({ verdict }) => verdict !== "supported");
    fill(
      advice,
      !found && callout("", "The checker could not read this edit"),
      found?.length > 0 && !doubts.length && callout("", "The evidence supports this edit"),
      doubts?.length > 0 &&
        callout("warn", "The checker could not confirm these. You decide.", doubts.map((one) => quote(`${one.text} (${one.problem})`))),
    );
  }
  editor.oninput = () => {
    [saving, checking].forEach(clearTimeout);
    [saving, checking] = [setTimeout(save, SAVE_AFTER_MS), setTimeout(check, CHECK_AFTER_MS)];
    update();
  };
  const decide = (outcome) => () => (clearTimeout(saving), act("decision", { outcome, text: (saved = editor.value) }));
  const button = (id, text, onclick) => el("button", { id, onclick }, text);
  const approve = button("approve", "Approve", decide("approved"));
  const reject = button("reject", record.draft ? "Reject" : "Close with no reply", decide("rejected"));
  const take = button("take", "", () => act(record.outcome ? "reopen" : record.holder === me ? "release" : "claim"));
  const options = Object.entries({ ...(record.route ? {} : { "": "Not routed" }), ...ROUTES });
  const route = el("select", { id: "route", ariaLabel: "Route" }, options.map(([value, name]) => new Option(name, value)));
  // An arrow key moves a menu, so only the button changes the route.
  const reroute = button("reroute", "Change route", () => route.value && act("route", { route: route.value }));
  let shownRoute = null;

  // The buttons are never hidden or moved, so a click or Enter lands where it was aimed.
  function update() {
    const isLocked = Boolean(record.outcome) || isAnothers(record);
    const isUnedited = isQuoted && oneLine(editor.value) === oneLine(record.draft);
    if (isLocked && record.text !== null && (record.outcome || editor.value === saved)) editor.value = saved = record.text;
    if (shownRoute !== record.route) route.value = (shownRoute = record.route) ?? "";
    editor.readOnly = reject.disabled = isLocked;
    approve.disabled = isLocked || isUnedited || !editor.value.trim();
    reroute.disabled = Boolean(record.outcome);
    take.disabled = isAnothers(record) || record.is_handed_on;
    take.textContent = record.outcome ? "Take back" : record.holder === me ? "Release" : "Take it";
    const who = record.holder === me ? "you" : record.holder;
    state.className = record.outcome ?? "";
    if (record.outcome) state.textContent = `${record.outcome === "approved" ? "Approved" : "Closed"} by ${who}${record.is_handed_on ? ", and handed on" : ""}.`;
    else if (isAnothers(record)) state.textContent = `${who} has this message.`;
    else if (isUnedited) state.textContent = "This quotes the chart. Put it in your own words to approve it.";
    else state.textContent = record.holder === me ? "You have this message. Edits are saved as you type." : "Nobody has this message.";
  }
  update();
  const buttons = el("div.buttons", {}, approve, reject, take);
  const section = el("section.reply", {}, el("h3", {}, "Reply"), editor, buttons, state, advice, el("div.buttons", {}, route, reroute));
  return { section, update, save, isUnsaved: () => editor.value !== saved && !editor.readOnly };
}
