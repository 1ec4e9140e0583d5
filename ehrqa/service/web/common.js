// Words and small helpers that every other script uses.

const ROUTES = {
  urgent: "Urgent",
  clinical: "Clinical",
  administrative: "Administrative",
  no_reply: "No reply needed",
};
const TOPICS = ["refill", "result", "symptom", "scheduling", "forms", "billing", "other"];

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
const number = (value) => value.toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const oneLine = (text) => text.replace(/\s+/g, " ").trim();
const CLOCK = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const when = (time) => CLOCK.format(new Date(time));

// It floats over the page, so that nothing moves under the pointer.
const say = (text) => (byId("said").textContent = text);
