// Where the messages come from: the service, or the cases that a report holds.

const about = JSON.parse(byId("about").textContent);
const reported = JSON.parse(byId("cases").textContent);
const isLive = !reported;
let me = null;

class Refusal extends Error {}

// The token is all that the browser keeps, and only until the tab closes.
async function call(path, body, keepalive = false) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: body && JSON.stringify(body),
    cache: "no-store",
    keepalive,
  });
  if (response.status === 401) showSignIn();
  if (!response.ok) throw new Refusal((await response.json()).detail);
  return response.json();
}

async function loadQueue(only, limit) {
  if (isLive) return call(`queue?limit=${limit}`, only);
  const words = only.search.toLowerCase().split(/\s+/);
  const fits = (one) => {
    const text = [one.case_id, one.patient_id, one.narrative, one.question, one.draft].join(" ");
    return (
      (!only.topic || one.topic === only.topic) &&
      (only.show !== "doubtful" || one.failure || one.flags.length > 0) &&
      words.every((word) => text.toLowerCase().includes(word))
    );
  };
  return { counts: about.counts, messages: reported.filter(fits).slice(0, limit) };
}

const loadCase = async (id) => (isLive ? call(`messages/${id}`) : reported.find((one) => one.id === id));

// Changes go one after another, so that an older edit never lands on a newer one.
let lastChange = Promise.resolve();
function change(record, action, body = {}) {
  const send = () => call(`messages/${record.id}/${action}`, body, JSON.stringify(body).length < 20000);
  const sent = lastChange.then(send);
  lastChange = sent.catch(() => {});
  return sent;
}

function complain(error) {
  const why = error instanceof Refusal ? error.message : "the service cannot be reached";
  say(`Not saved: ${why}.`);
}

const isAnothers = ({ holder, held_at: at, outcome }) =>
  Boolean(holder && holder !== me && (outcome || Date.now() / 1000 - at < about.claim_seconds));
