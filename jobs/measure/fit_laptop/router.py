"""Fits the small router on the model-labelled messages in jobs/data."""

import csv
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from ehrqa.engines.protocol import Encoder
from ehrqa.evidence.probes import terms_of
from ehrqa.evidence.routing import parts_of
from ehrqa.records import Route, one_line
from jobs.measure.inboxes import DATA

_LEAST_USES = 4
_ALARM_BIAS = 1.5  # A missed emergency costs more than a false alarm.


class Message(NamedTuple):
    text: str
    route: Route
    urgent_spans: Sequence[str] = ()


def read_messages() -> list[Message]:
    """[[Brackets]] mark what is urgent. Every other one of MeQSum's is left out, to test on."""
    messages = []
    for file in sorted((DATA / "routes").glob("*.tsv")):
        for line in file.read_text("utf-8").splitlines()[1:]:
            route, marked = line.split("\t")
            pieces = marked.replace("]]", "[[").split("[[")
            messages.append(Message("".join(pieces), Route(route), pieces[1::2]))
    with (DATA / "meqsum/questions.csv").open(encoding="utf-8", newline="") as table:
        real = list(csv.DictReader(table))[::2]
    return messages + [Message(one_line(row["narrative"]), Route.CLINICAL) for row in real]


def fit_router(messages: Sequence[Message], encoder: Encoder) -> dict[str, Any]:
    vectors = np.array([one.vector for one in encoder.encode([m.text for m in messages])])
    uses = Counter(term for message in messages for term in terms_of(message.text))
    terms = {term: at for at, term in enumerate(sorted(t for t in uses if uses[t] >= _LEAST_USES))}
    words = sparse.lil_array((len(messages), len(terms)))
    for row, message in enumerate(messages):
        known = [terms[term] for term in terms_of(message.text) if term in terms]
        words[row, known] = max(len(known), 1) ** -0.5
    rows = sparse.hstack([vectors, words]).tocsr()
    routes = np.array([list(Route).index(message.route) for message in messages])

    urgent = _fit(rows, routes == 0)
    urgent[:, -1] += _ALARM_BIAS
    weights = np.vstack([urgent, _fit(rows[routes > 0], routes[routes > 0], "balanced")])
    size = vectors.shape[1]
    parts = [(part, message) for message in messages for part in parts_of(message.text)]
    part_vectors = np.array([one.vector for one in encoder.encode([part for part, _ in parts])])
    return {
        "message": np.column_stack([weights[:, :size], weights[:, -1]]).round(3).tolist(),
        "part": _fit(part_vectors, [_is_marked(*pair) for pair in parts])[0].round(3).tolist(),
        "terms": dict(zip(terms, weights[:, size:-1].T.round(2).tolist(), strict=True)),
    }


def _is_marked(part: str, message: Message) -> bool:
    start = message.text.index(part)
    spans = ((message.text.index(span), len(span)) for span in message.urgent_spans)
    return any(at < start + len(part) and start < at + length for at, length in spans)


def _fit(rows: Any, labels: Any, class_weight: str | None = None) -> np.ndarray:
    model = LogisticRegression(C=8, max_iter=500, class_weight=class_weight).fit(rows, labels)
    return np.column_stack([model.coef_, model.intercept_])
