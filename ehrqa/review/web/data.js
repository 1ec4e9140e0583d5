// What packing.py wrote. A case's sentences are parsed when they are first needed.

const about = JSON.parse(byId("about").textContent);
const EMPTY_CASE = {
  ...{ case_id: "", question: "", narrative: "", draft: "", route: null, answer: [], flags: [] },
  ...{ warnings: [], unanswered: [], unread_notes: [], appended_citations: [], alignment: [] },
};
const EMPTY_SENTENCE = { id: "", text: "", score: 0, confidence: 0 };

const cases = JSON.parse(byId("cases").textContent).map((head, place) => ({
  ...EMPTY_CASE,
  ...head,
  place,
}));
const caseById = new Map(cases.map((record) => [record.case_id, record]));

function lazyLines(id) {
  const lines = byId(id).textContent.split("\n");
  const parsed = new Array(lines.length);
  return (place) => (parsed[place] ??= JSON.parse(lines[place]));
}
const [placesAt, partAt] = [lazyLines("sentences"), lazyLines("parts")];
const partsOf = (record) => placesAt(record.place).map(partAt);

function sentencesOf(record) {
  if (!record.sentences) {
    const parts = partsOf(record);
    record.sentences = Array.from({ length: parts.length / about.parts }, (_, n) =>
      Object.assign({}, EMPTY_SENTENCE, ...parts.slice(n * about.parts, (n + 1) * about.parts)),
    );
  }
  return record.sentences;
}

const wantsDraft = ({ route }) => !route || route === "clinical";
