// The list of messages, the one that is open, and keeping both up to date.

const POLL_MS = 2000;
const items = new Map(); // by id
let [listed, limit, current, reply, asked] = [[], 100, null, null, 0];

function showSignIn() {
  [me, current, reply] = [null, null, null];
  [byId("list"), byId("case"), byId("counts"), byId("me")].forEach((element) => fill(element));
  items.clear();
  [byId("sign-in").hidden, byId("workspace").hidden, byId("sign-out").hidden] = [false, true, true];
}

function item(one) {
  if (!items.has(one.id)) {
    const line = el("span.line", {}, el("b", {}, one.case_id), one.asked_at && el("time", {}, when(one.asked_at)));
    const preview = el("span.preview", { dir: "auto" }, one.words);
    items.set(one.id, el("button.item", { onclick: () => show(one.id, true) }, line, preview, el("span.tags")));
  }
  const element = items.get(one.id);
  const state = JSON.stringify([one.route, one.holder, one.outcome]);
  element.ariaCurrent = String(one.id === current?.id);
  if (element.dataset.state === state) return element;
  element.dataset.state = state;
  element.classList.toggle("alarm", one.route === "urgent" && !one.outcome);
  fill(
    element.lastElementChild,
    one.route && one.route !== "clinical" && tag(one.route, ROUTES[one.route]),
    one.holder && tag(one.outcome ?? "held", `${one.outcome ?? "with"} ${one.outcome ? "by " : ""}${one.holder}`),
    one.status === "failed" && tag("warn", "Failed"),
    one.topic && tag("", one.topic),
    one.flags.map((flag) => tag("warn", about.flags[flag])),
  );
  return element;
}

function showCounts({ all, open, urgent, labelled, labelled_patients: patients }) {
  fill(
    byId("counts"),
    tag(urgent ? "urgent" : "", `${number(urgent)} urgent${isLive ? " left" : ""}`),
    isLive ? ` ${number(open)} to do, ${number(all - open)} done` : ` ${plural(all, "message")}`,
    byId("labelling").checked &&
      `. Labelled: ${plural(labelled, "message")} of ${plural(patients, "patient")}. Calibration needs 5 patients, and better 20 messages.`,
  );
  document.title = urgent ? `(${urgent} urgent) ehrqa` : "ehrqa";
}

async function refresh() {
  const [turn, record] = [++asked, current];
  const only = Object.fromEntries(["show", "topic", "search"].map((id) => [id, byId(id).value]));
  const stateOf = isLive && record ? call(`messages/${record.id}/state`).catch(() => null) : null;
  const [{ reviewer, counts, messages }, state] = await Promise.all([loadQueue(only, limit), stateOf]);
  if (turn !== asked) return; // A later request is on its way.
  [me, listed, byId("me").textContent] = [reviewer, messages, reviewer ?? ""];
  [byId("sign-in").hidden, byId("workspace").hidden] = [true, false];
  byId("sign-out").hidden = !(isLive && sessionStorage.getItem("token"));
  byId("more").hidden = messages.length < limit;
  showCounts(counts);
  drawList();
  if (state && record === current) (Object.assign(record, state), reply.update());
  if (!current && messages.length) await show(messages[0].id);
}

// Only what has changed is moved, so that the focus and a click that has begun both stay.
function drawList() {
  const [list, wanted] = [byId("list"), listed.map(item)];
  const kept = new Set(wanted);
  [...list.children].filter((element) => !kept.has(element)).forEach((element) => element.remove());
  wanted.forEach((element, at) => list.children[at] === element || list.insertBefore(element, list.children[at]));
}

let [wantedId, place] = [null, 0];
async function show(id, isPicked = false) {
  reply?.save();
  wantedId = id;
  await lastChange;
  const record = await loadCase(id);
  if (wantedId !== id) return;
  const chart = chartPane(record);
  [current, reply] = [record, isLive ? replySection(record) : null];
  place = listed.findIndex((one) => one.id === id);
  const stepper = (name, text, by) => el("button", { id: name, onclick: () => step(by) }, text);
  const header = el(
    "header",
    {},
    el("h2", { id: "title", tabIndex: -1 }, `Message ${record.case_id}`),
    record.patient_id && el("span", {}, `Patient ${record.patient_id}`),
    record.asked_at && el("time", {}, when(record.asked_at)),
    el("span.steps", {}, stepper("previous", "Previous", -1), stepper("next", "Next", 1)),
  );
  const work = el("div.scroll", {}, messageSection(record), draftSection(record, chart), reply?.section);
  fill(byId("case"), header, el("div.panes", {}, el("div.pane.work", {}, work), chart.pane));
  chart.start();
  drawList();
  if (isPicked) byId("title").focus();
}

// A message that has left the list has given its place to the next.
function step(by) {
  const at = listed.findIndex((one) => one.id === current?.id);
  const next = listed[at < 0 ? place + Math.min(by, 0) : at + by];
  if (next) show(next.id, true);
}

function onKey(event) {
  const { key, target } = event;
  if (key === "Escape" && target.matches("input[type=search]")) {
    target.value = "";
    target.dispatchEvent(new Event("input"));
  }
  if (key === "Escape") return byId("title")?.focus();
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("textarea, select, input:not([type=checkbox])")) return;
  const aimedAt = { e: "reply", a: "approve", x: "reject", u: "take", "/": "search" }[key];
  if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
  else if (key === "c") document.querySelector(".chip")?.focus();
  // If its button is off, Enter must not be left on another.
  else if (aimedAt) (byId(aimedAt) && !byId(aimedAt).disabled ? byId(aimedAt) : byId("title"))?.focus();
  else return;
  event.preventDefault();
}

function showReport({ run, pages, page, left_out: leftOut, scores }) {
  const link = (href, at) => (at === page ? el("b", {}, ` ${at + 1} `) : el("a", { href }, ` ${at + 1} `));
  const figures = ({ name, precision, recall, f1, interval, macro_f1: macro, lenient_f1: lenient }) => [
    name,
    ...[precision, recall, f1, ...interval, macro, lenient].map((value) => value.toFixed(1)),
  ];
  const row = (kind, cells) => el("tr", {}, cells.map((text) => el(kind, {}, text)));
  const headings = [`On ${plural(scores?.cases ?? 0, "case")}`, "Precision", "Recall", "F1", "95% from", "to", "Macro F1", "Lenient F1"];
  byId("me").after(`${run}, read-only`);
  for (const option of byId("show").querySelectorAll("[value=open], [value=mine], [value=done]")) option.remove();
  byId("show").value = "all";
  fill(
    byId("about-run"),
    leftOut > 0 && el("p.notice", {}, `This report leaves out ${plural(leftOut, "message")}. Write it again without --limit.`),
    pages.length > 1 && el("p.notice", {}, "Search and filters cover this page only. Pages:", pages.map(link)),
    scores?.seen > 0 && el("p.notice", {}, `These scores are inflated: the run saw the labels of ${plural(scores.seen, "case")}.`),
    scores && el("table", { id: "scores" }, row("th", headings), scores.rows.map((one) => row("td", figures(one)))),
  );
}

const OFFLINE = "The service cannot be reached, so this page is not up to date.";
async function poll() {
  try {
    if (me) await refresh();
    if (byId("said").textContent === OFFLINE) say("");
    if (reply?.isUnsaved()) reply.save();
  } catch (error) {
    if (!(error instanceof Refusal)) say(OFFLINE);
  }
  setTimeout(poll, POLL_MS);
}

function signIn() {
  sessionStorage.setItem("token", byId("token").value.trim());
  byId("token").value = "";
  refresh().then(() => say(""), () => say("That token is not known, or has been revoked."));
}

TOPICS.forEach((topic) => byId("topic").add(new Option(topic, topic)));
for (const id of ["show", "topic", "search"]) byId(id).oninput = () => ((limit = 100), refresh());
byId("more").onclick = () => ((limit = Math.min(limit * 3, 5000)), refresh());
byId("labelling").onchange = () => (refresh(), current && show(current.id));
byId("labelling-box").hidden = !isLive;
byId("enter").onclick = signIn;
byId("token").addEventListener("keydown", ({ key }) => key === "Enter" && signIn());
byId("sign-out").onclick = () => (reply?.save(), lastChange.then(() => (sessionStorage.clear(), showSignIn())));
document.addEventListener("keydown", onKey);
document.addEventListener("visibilitychange", () => reply?.save());
addEventListener("beforeunload", (event) => reply?.isUnsaved() && (reply.save(), event.preventDefault()));
if (isLive) setTimeout(poll, POLL_MS);
else showReport(about);
refresh().catch((error) => error instanceof Refusal || say(OFFLINE));
