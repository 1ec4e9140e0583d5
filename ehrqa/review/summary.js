// What the page says about the whole run.

function statusCounts(countOf) {
  return Object.keys(STATUSES)
    .filter((status) => countOf(status))
    .map((status) => `${number(countOf(status))} ${STATUSES[status].toLowerCase()}`)
    .join(", ");
}

function showRun() {
  const inRun = (status) => about.statuses[status] ?? 0;
  const total = Object.values(about.statuses).reduce((sum, count) => sum + count, 0);
  const counts = `${plural(total, "case")}${total ? ": " : ""}${statusCounts(inRun)}`;
  const models = about.models.map((model) => model.split("/").at(-1)).join(" → ");
  byId("run").append(
    el("b", {}, about.run),
    about.routes.urgent ? tag("urgent", `${number(about.routes.urgent)} urgent`) : "",
    el("span", {}, counts),
    el("span.models", { title: about.models.join("\n") }, models),
  );
  byId("routing").hidden = Object.keys(about.routes).length === 0;
  if (cases.length === total) return;
  const leftOut = statusCounts(
    (status) => inRun(status) - cases.filter((c) => c.status === status).length,
  );
  byId("bounded").hidden = false;
  byId("bounded").textContent =
    `This page holds ${number(cases.length)} of the run's ${plural(total, "case")}, doubtful ones first, so it is not a fair sample. ` +
    `Left out: ${leftOut}${about.oversized ? ` (at least ${number(about.oversized)} too large for a page)` : ""}. ` +
    "Search covers this page only; ehrqa export gives every case.";
}

function showScores({ cases: scored, failed, seen, rows }) {
  const percent = (value) => value.toFixed(1);
  const cells = (kind, texts) =>
    el(
      "tr",
      {},
      texts.map((text) => el(kind, {}, text)),
    );
  const headings = ["", "Precision", "Recall", "F1", "95% interval", "Macro F1", "Lenient F1"];
  const figures = (row) => [
    row.name,
    ...[row.precision, row.recall, row.f1].map(percent),
    row.interval.map(percent).join("–"),
    ...[row.macro_f1, row.lenient_f1].map(percent),
  ];
  const share = scored < about.key_cases ? `${number(scored)} of ` : "";
  byId("scores").hidden = false;
  byId("scores").firstElementChild.append(
    `Strict micro-F1 on ${share}the key's ${plural(about.key_cases, "case")}`,
    ...rows.map((row) => el("span", {}, `${row.name} `, el("b", {}, percent(row.f1)))),
    seen ? tag("failed", `Inflated: the run saw the labels of ${plural(seen, "case")}`) : "",
  );
  const failures = failed ? ` Counted as citing nothing: ${plural(failed, "failed case")}.` : "";
  byId("scores").append(
    el(
      "div.table",
      {},
      el(
        "table",
        {},
        cells("th", headings),
        rows.map((row) => cells("td", figures(row))),
      ),
    ),
    el(
      "p",
      {},
      `Strict counts essential sentences as right; lenient adds supplementary ones. Cited includes appended citations. Corrections on this page do not change these figures.${failures}`,
    ),
  );
}
