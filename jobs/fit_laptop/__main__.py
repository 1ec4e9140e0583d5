"""python -m jobs.fit_laptop [--cross-validate]"""

import json
from collections.abc import Mapping, Sequence
from pathlib import PurePath

import click
import tomli_w

from ehrqa.answer.quoting import quote_best
from ehrqa.config import Settings
from ehrqa.engines.loading import load_encoder
from ehrqa.engines.protocol import Encoder, Encoding
from ehrqa.evidence import probes
from ehrqa.evidence.selection import select
from ehrqa.outputs.rows import answer_row
from ehrqa.profiles import load_settings
from ehrqa.records import Route
from ehrqa.storage import shipped
from jobs.fit_laptop.ranker import Examples
from jobs.fit_laptop.router import Message, fit_router, read_messages
from jobs.inboxes import DATA, Rows, labelled, read_inbox, read_rows, score

_INBOXES = ("aci", "medicine", "surgery")
_FOLDS = 6


class Remembering:
    """Every chart is asked about many times."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._known: dict[str, Encoding] = {}

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        new = [text for text in texts if text not in self._known]
        self._known.update(zip(new, self._encoder.encode(new), strict=True))
        return [self._known[text] for text in texts]


def fit(encoder: Encoder, settings: Settings, *, cross_validate: bool) -> None:
    expected = {name: read_rows(DATA / "inbox" / name / "expected.jsonl") for name in _INBOXES}
    cases = [
        labelled(case, expected[name][case.case_id])
        for name in _INBOXES
        for case in read_inbox(name, settings)
        if expected[name][case.case_id]["kind"].endswith("answerable")
    ]
    examples = Examples(cases, encoder)
    if cross_validate:
        _cross_validate(examples, expected, settings)
        return
    question, chart = examples.fit()
    # The router never sees `aci`, so that can test it.
    clinical = [item.case for item in cases if item.case.case_id not in expected["aci"]]
    messages = read_messages() + [Message(case.narrative, Route.CLINICAL) for case in clinical]
    name = PurePath(settings.encoder.model).name
    weights = probes.Probes(
        encoder=name, question=question, candidates=chart.weights, **fit_router(messages, encoder)
    )
    probes.FILE.write_text(weights.model_dump_json() + "\n")
    profile = shipped("jobs/profiles/laptop.toml")
    before = profile.read_text().partition("\n[select.chart]")[0]
    profile.write_text(f"{before}\n{tomli_w.dumps({'select': {'chart': chart.model_dump()}})}")


def _cross_validate(examples: Examples, expected: Mapping[str, Rows], settings: Settings) -> None:
    """By chart, and without routing."""
    patients = sorted({item.case.patient_id or "" for item in examples.cases})
    rows = {}
    for held in (patients[fold::_FOLDS] for fold in range(_FOLDS)):
        question, chart = examples.fit(held)
        cases = [item.case for item in examples.cases if item.case.patient_id in held]
        examples.apply(question, cases)
        for case in cases:
            case.answer = []
            select(case, settings.select.model_copy(update={"chart": chart}))
            if case.evidence:
                quote_best(case, settings.answer.word_limit)
            rows[case.case_id] = answer_row(case, None)
    for name, own in expected.items():
        figures = score(rows, {case_id: own[case_id] for case_id in own if case_id in rows})
        click.echo(f"{name}: {json.dumps(figures)}")


@click.command()
@click.option("--cross-validate", is_flag=True, help="Print figures, and write nothing.")
def main(cross_validate: bool) -> None:
    """Write ehrqa/evidence/probes.json, and [select.chart] of the laptop profile."""
    settings = load_settings("laptop")
    encoder = Remembering(load_encoder(settings.encoder.model, "", gpu=True))
    fit(encoder, settings, cross_validate=cross_validate)


if __name__ == "__main__":
    main()
