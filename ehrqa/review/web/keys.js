// Shortcuts. None decides anything: a, x and u go to a button, and Enter presses it.

let wentToButton = false;

function goToButton(id) {
  byId(id)?.focus();
  wentToButton = true;
}

function leave(element) {
  if (element.closest(".note")) goBack();
  else if (element.id === "reply") byId("edit").focus();
  else byId("title")?.focus();
}

function onKey(event) {
  const { key, target } = event;
  // Someone who takes the page for the text box types "a " sooner or later.
  if (key === " " && wentToButton) event.preventDefault();
  wentToButton &&= key === " ";
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Escape") return leave(target);
  if (target.matches("textarea, input:not([type=radio], [type=checkbox])")) return;
  // A letter would pick the option that starts with it, and could so take back an alarm unseen.
  if (target.matches("select") && /^\S$/u.test(key)) event.preventDefault();
  const inList = target.matches(".item");
  const action = {
    j: () => step(1),
    k: () => step(-1),
    a: () => goToButton("approve"),
    x: () => goToButton("reject"),
    u: () => goToButton("undo"),
    e: () => byId("edit")?.click(),
    c: () => document.querySelector(".chip:enabled")?.focus(),
    r: () => byId("reviewed")?.click(),
    "/": () => byId("search").focus(),
    ArrowDown: inList && (() => step(1)),
    ArrowUp: inList && (() => step(-1)),
  }[key];
  if (!action) return;
  event.preventDefault();
  action();
}
