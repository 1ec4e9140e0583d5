// The browser's storage, which may be missing or full. Each decision has an entry of its own, so
// that tabs, pages, runs and reviewers never write over each other.

const PREFIX = "ehrqa:";
const RUN_PREFIX = `${PREFIX}${JSON.stringify(about.run_id)}:`;
const unstored = new Map(); // what the browser refused, by name

function storedNames(prefix) {
  try {
    return Object.keys(localStorage).filter((name) => name.startsWith(prefix));
  } catch {
    return [];
  }
}

function tryToStore(name, value) {
  try {
    if (value === undefined) localStorage.removeItem(RUN_PREFIX + name);
    else localStorage.setItem(RUN_PREFIX + name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

const canStore = () => tryToStore("probe", 1) && tryToStore("probe", undefined);

// An undefined value removes the entry.
function store(name, value) {
  unstored.delete(name);
  if (tryToStore(name, value) || value === undefined) return;
  unstored.set(name, value);
  // Or an approval that was since changed would return with the next visit.
  const earlier = recall(name);
  if (earlier?.outcome) tryToStore(name, { ...earlier, outcome: null });
}

function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(RUN_PREFIX + name)) ?? undefined;
  } catch {
    return undefined;
  }
}

// All of this run's, with what only this tab holds.
const recallAll = () => [
  ...unstored.values(),
  ...storedNames(RUN_PREFIX).map((name) => recall(name.slice(RUN_PREFIX.length))),
];

function clearStored(prefix) {
  storedNames(prefix).forEach((name) => localStorage.removeItem(name));
  unstored.clear();
}
