// Words and small helpers that every other script uses.

const STATUSES = { answered: "Drafted", no_evidence: "No draft", failed: "Failed" };
const ROUTES = {
  urgent: "Urgent",
  clinical: "Clinical",
  administrative: "Administrative",
  no_reply: "No reply needed",
};
const LABELS = {
  essential: "Essential",
  supplementary: "Supplementary",
  "not-relevant": "Not relevant",
};

const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter(Boolean);
const fill = (element, ...children) => element.replaceChildren(...present(children));

// Every element is made here. A string child becomes a text node, so no record is read as markup.
function el(tagAndClasses, properties, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes.filter(Boolean));
  element.append(...present(children));
  return element;
}

const tag = (kind, text) => el(`span.tag.${kind}`, {}, text);
const quote = (...body) => el("blockquote", { dir: "auto" }, body);
const callout = (kind, title, ...body) =>
  el(`div.callout.${kind}`, {}, el("strong", {}, title), body);
const headingOf = ({ heading }) => heading && el("span.heading", { dir: "auto" }, `${heading}: `);
const number = (value) => value.toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const oneLine = (text) => text.replace(/\s+/g, " ").trim();

const CLOCK = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  year: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  timeZoneName: "short",
});
const when = (time) => (Number.isNaN(Date.parse(time)) ? time : CLOCK.format(Date.parse(time)));

// The page's answer to a button of the header.
function say(text, isFault = false) {
  byId("said").textContent = text;
  byId("said").classList.toggle("bad", isFault);
}

function download(name, value) {
  const file = new Blob([JSON.stringify(value, null, 1)], { type: "application/json" });
  el("a", { href: URL.createObjectURL(file), download: name }).click();
}
