// The list of messages, and moving through it.

const items = new Map(cases.map((record) => [record, listItem(record)]));
let matching = cases;

function listItem(record) {
  const words = record.narrative || record.question || record.rewritten_question || "";
  return el(
    "button.item",
    { tabIndex: -1, onclick: () => pick(record) },
    el(
      "span.line",
      {},
      el("b", {}, record.case_id),
      record.asked_at && el("time", {}, when(record.asked_at)),
    ),
    el("span.preview", { dir: "auto" }, words.slice(0, 200)),
    el("span.tags"),
  );
}

function retag(record) {
  const [item, state, route] = [items.get(record), stateOf(record), routeOf(record)];
  const isClosed = state === "rejected" && !record.draft;
  item.classList.toggle("alarm", route === "urgent");
  item.classList.toggle("done", isDone(record));
  fill(
    item.lastElementChild,
    route && route !== "clinical" && tag(route, ROUTES[route]),
    STATES[state] && tag(state, isClosed ? "Closed" : STATES[state]),
    stale(record).length > 0 && tag("warn", "Changed since review"),
    (record.failure || (!record.draft && wantsDraft(record))) &&
      tag(record.status, STATUSES[record.status]),
    record.flags.map((flag) => tag(flag, about.flags[flag])),
    isLabelled(record) && tag("plain", "Labels reviewed"),
  );
}

// The order changes here and not as one works, so that "next" stays the next.
function applyFilters() {
  const words = fold(byId("search").value).split(" ").filter(Boolean);
  const tests = present(Object.keys(FILTERS).map((id) => FILTERS[id][byId(id).value]?.[1]));
  const found = cases.filter(
    (r) => tests.every((test) => test(r)) && words.every((word) => hasWord(r, word)),
  );
  const isUrgent = (record) => routeOf(record) === "urgent";
  matching = [...found.filter(isUrgent), ...found.filter((record) => !isUrgent(record))];
  fill(
    byId("list"),
    matching.map((record) => items.get(record)),
  );
  const order = cases.some((record) => record.asked_at) ? "urgent, then oldest" : "doubtful";
  byId("matches").textContent =
    `${number(matching.length)} of ${number(cases.length)}, ${order} first`;
  show(
    matching.includes(open) ? open : (matching.find((record) => !isDone(record)) ?? matching[0]),
  );
}

function show(record) {
  if (open) Object.assign(items.get(open), { tabIndex: -1, ariaCurrent: null });
  drawCase((open = record));
  if (!record) return;
  const item = Object.assign(items.get(record), { tabIndex: 0, ariaCurrent: "true" });
  // Scrolls the list alone: scrollIntoView would also move a narrow page.
  const list = byId("list");
  const lowest = item.offsetTop + item.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(item.offsetTop, Math.max(list.scrollTop, lowest));
}

// On a narrow screen the case lies below the list.
function pick(record) {
  say("");
  show(record);
  if (byId("case").offsetTop > byId("list").offsetTop) byId("case").scrollIntoView();
}

const neighbour = (by) => matching[matching.indexOf(open) + by];

function step(by) {
  const record = neighbour(by);
  if (!record) return;
  const focused = document.activeElement;
  say("");
  show(record);
  // The old case took the focus with it. It never lands on a button that decides.
  const twin = focused.matches("#next, #previous") && byId(focused.id);
  if (focused.matches(".item")) items.get(record).focus();
  else (twin && !twin.disabled ? twin : byId("title")).focus();
}

function startList() {
  for (const [id, filter] of Object.entries(FILTERS)) {
    const isFixed = id === "status" || id === "flag"; // the others change as one works
    for (const [value, [name, test]] of Object.entries(filter)) {
      const count = isFixed && cases.filter(test).length;
      if (count !== 0)
        byId(id).add(new Option(isFixed ? `${name} (${number(count)})` : name, value));
    }
    byId(id).oninput = applyFilters;
  }
  byId("search").oninput = applyFilters;
  cases.forEach(retag);
  applyFilters();
}
