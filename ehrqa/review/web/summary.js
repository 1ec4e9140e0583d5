// What the page says about the whole run.

const sum = (counts) => Object.values(counts).reduce((total, count) => total + count, 0);
const statusCounts = (counts) =>
  Object.keys(STATUSES)
    .filter((status) => counts[status])
    .map(
      (status) =>
        `${number(counts[status])} ${status === "no_evidence" ? "with " : ""}${STATUSES[status].toLowerCase()}`,
    )
    .join(", ");

function showRun() {
  const [total, leftOut] = [sum(about.statuses), sum(about.left_out)];
  fill(
    byId("run"),
    el("b", { title: about.models.join("\n") }, about.run),
    about.routes.urgent && tag("urgent", `${number(about.routes.urgent)} urgent`),
    el(
      "span",
      {},
      `${plural(total, "message")}${total ? ": " : ""}${statusCounts(about.statuses)}`,
    ),
  );
  byId("routing").hidden = sum(about.routes) === 0;
  if (about.pages.length > 1) showPages();
  if (!leftOut) return;
  const urgent = (about.routes.urgent ?? 0) - sum(about.pages.map((page) => page.urgent));
  byId("bounded").hidden = false;
  byId("bounded").textContent =
    `This report holds only the first ${number(total - leftOut)} of the run's ${plural(total, "message")}. ` +
    `Left out: ${statusCounts(about.left_out)}.${urgent ? ` Urgent among them: ${number(urgent)}.` : ""} ` +
    "Write it again without --limit to see them all.";
}

function showPages() {
  const links = about.pages.map(({ link, urgent }, place) => {
    const text = `${place + 1}${urgent ? ` (${number(urgent)} urgent)` : ""}`;
    return place === about.page
      ? el("b", { ariaCurrent: "page" }, text)
      : el("a", { href: link }, text);
  });
  byId("pages").hidden = false;
  byId("pages").prepend(
    el("strong", {}, `Page ${about.page + 1} of ${about.pages.length}.`),
    " Search and filters cover this page only. Pages:",
    ...links,
  );
}

function showProgress() {
  const changed = cases.filter((record) => stale(record).length > 0).length;
  const raised = allDecisions().filter((d) => d.route === "urgent" && !caseById.has(d.case_id));
  const raisedCases = new Set(raised.map((d) => d.case_id)).size;
  byId("done").textContent =
    `${number(cases.filter(isDone).length)} of ${number(cases.length)} done`;
  byId("save").disabled = decisions.size === 0;
  byId("raised").textContent = raisedCases
    ? `Marked urgent on other pages: ${number(raisedCases)}`
    : "";
  byId("changed").hidden = !changed;
  byId("changed").textContent =
    `Earlier decisions on ${plural(changed, "message")} are not applied, as the message, warnings, draft or evidence changed. ` +
    "The filter “Changed since review” finds them.";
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
