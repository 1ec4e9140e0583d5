// The page's data and words. The scripts are joined into one module, this one first.

const byId = (id) => document.getElementById(id);
const about = JSON.parse(byId("about").textContent);
const cases = JSON.parse(byId("cases").textContent);

const STATUSES = { answered: "Answered", no_evidence: "No evidence", failed: "Failed" };
const LABELS = {
  essential: "Essential",
  supplementary: "Supplementary",
  "not-relevant": "Not relevant",
};

// Every element is made here. A string child becomes a text node, so no record is read as markup.
function el(tagAndClasses, properties, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes.filter(Boolean));
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

const tag = (kind, text) => el(`span.tag.${kind}`, {}, text);
const headingOf = ({ heading }) => heading && el("span.heading", { dir: "auto" }, `${heading}: `);
const number = (value) => value.toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const oneLine = (text) => text.replace(/\s+/g, " ").trim();

const wantsDraft = ({ route }) => !route || route === "clinical";

function caseTags(record) {
  return [
    (record.failure || (record.status !== "answered" && wantsDraft(record))) &&
      tag(record.status, STATUSES[record.status]),
    ...record.flags.map((flag) => tag(flag, about.flags[flag])),
  ];
}
