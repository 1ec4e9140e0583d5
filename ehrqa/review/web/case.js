// The open case. Only it is drawn, so any page is quick.

let open;
let updates = []; // what brings each part of it up to date with the decisions

function routeChoice(record) {
  const options = Object.entries({ ...(record.route ? {} : { "": "Not routed" }), ...ROUTES });
  function onchange() {
    // The job's own route is no correction, unless it raises an alarm that another took back.
    const raises =
      select.value === "urgent" && current(record).some((d) => d.route && d.reviewer !== reviewer);
    const isOwn = select.value === (record.route ?? "") && !raises;
    decide(record, { route: isOwn ? null : select.value });
  }
  const select = el(
    "select",
    { id: "route", onchange },
    options.map(([value, name]) => new Option(name, value)),
  );
  const was = el("span.was");
  function update() {
    const [own, standing] = [mine(record).route ?? record.route, routeOf(record)];
    select.value = own ?? "";
    if (own !== standing) was.textContent = `by another reviewer: ${ROUTES[standing]}`;
    else if (own !== record.route) was.textContent = `was: ${ROUTES[record.route] ?? "Not routed"}`;
    else was.textContent = "";
  }
  return {
    element: el("span.route", {}, el("label", { htmlFor: "route" }, "Route"), select, was),
    update,
  };
}

function caseHeader(record, route) {
  const stepper = (id, text, by) =>
    el("button", { id, disabled: !neighbour(by), onclick: () => step(by) }, text);
  return el(
    "header",
    {},
    el("h2", { id: "title", tabIndex: -1 }, `Message ${record.case_id}`),
    record.patient_id && el("span.patient", {}, `Patient ${record.patient_id}`),
    record.asked_at && el("time.arrival", {}, `Arrived ${when(record.asked_at)}`),
    el("div.actions", {}, route, stepper("previous", "Previous", -1), stepper("next", "Next", 1)),
  );
}

function messageSection(record) {
  const part = (kind, title, text) =>
    text && [title && el("h4", {}, title), el(`p.${kind}`, { dir: "auto" }, text.trim())];
  return el(
    "section.message",
    {},
    el("h3", {}, "Message"),
    part("narrative", null, record.narrative),
    part("asked", record.narrative && "The question", record.question),
    part("asked", "As rewritten by the model", record.rewritten_question),
    messageWarnings(record),
  );
}

function drawCase(record) {
  updates = [];
  if (!record) return fill(byId("case"), el("p.empty", {}, "No message matches."));
  const [note, route, reply] = [notePane(record), routeChoice(record), replySection(record)];
  const draft = draftSection(record, note.rows);
  const alarm = el("div");
  const work = el("div.scroll", {}, alarm, messageSection(record), draft.section, reply.section);
  const panes = el("div.panes", {}, el("div.pane.work", {}, work), note.pane);
  const sound = () => fill(alarm, urgentWarning(record));
  updates = present([sound, route.update, draft.update, reply.update, note.update]);
  updates.forEach((update) => update());
  fill(byId("case"), caseHeader(record, route.element), panes);
  reveal(note.rows.get(record.answer[0]?.citations[0]));
}
