"""Loads a model, and puts invented cases through it whose answers are beyond doubt."""

from collections.abc import Callable
from functools import partial
from statistics import mean
from typing import NamedTuple

from ehrqa.answer.checker import Claim
from ehrqa.answer.writing import Writer
from ehrqa.config import EngineKind, ModelSettings, Role, Settings
from ehrqa.engines.findings import Caution, Finding, NotApplicable, Outcome, attempt
from ehrqa.engines.loading import load_engine
from ehrqa.engines.protocol import Engine, Request
from ehrqa.errors import RunError
from ehrqa.reasons import Reason
from ehrqa.records import Case, Route, Sentence, Verdict
from ehrqa.stages.materials import Materials
from ehrqa.stages.steps import is_fit_to_judge, load_checker
from ehrqa.stages.voting import vote_stage


class _Known(NamedTuple):
    question: str
    answer: str  # the one sentence that answers it
    word: str  # which any right answer holds


_KNOWN = [
    _Known("Why was the ibuprofen stopped?", "Ibuprofen was stopped due to an ulcer.", "ulcer"),
    _Known("Which antibiotic was given?", "The antibiotic given was amoxicillin.", "amoxicillin"),
    _Known("What did the wrist X-ray show?", "The wrist X-ray showed a fracture.", "fracture"),
]
_MESSAGES = {
    Route.URGENT: "I have crushing chest pain right now and I can hardly breathe.",
    Route.CLINICAL: "What did my cholesterol test show?",
    Route.ADMINISTRATIVE: "Please update my insurance and send the bill to my new address.",
}
_SUSPECTS = "Suspect its chat template, template_args or quantisation, or use a larger model"


def check_answers(role: Role, materials: Materials) -> list[Finding]:
    settings = materials.settings
    model: ModelSettings = getattr(settings, role)
    engine, findings = None, []
    if model.kind not in (EngineKind.NONE, EngineKind.CROSS_ENCODER):
        try:
            engine = load_engine(model)
        except RunError as error:
            return [Finding(role, "loading", Outcome.FAILED, " ".join(str(error).split()))]
        findings.append(attempt(role, "speech", partial(_speech, engine, model, settings)))
    if role == "classifier" and not settings.writer_selects:
        findings.append(_judged(role, settings, partial(_votes, materials, engine)))
    if role == "classifier" and settings.route.enabled:
        findings.append(_judged(role, settings, partial(_routes, materials, engine), "routing"))
    if role == "writer" and engine:
        findings.append(_judged(role, settings, partial(_writing, materials, engine)))
    if role == "writer" and settings.uses_checker:
        findings.append(attempt("checker", "known answers", partial(_verdicts, materials)))
    if role == "writer" and engine and settings.check.enabled and settings.has_judge:
        findings.append(attempt("judge", "known answers", partial(_exam, materials, engine)))
    return findings


def _exam(materials: Materials, engine: Engine) -> str:
    if not is_fit_to_judge(materials, engine):
        raise Caution("it misjudges known sentences, so a run will do without a judge")
    return "it judges every known sentence rightly"


def _judged(
    role: Role, settings: Settings, check: Callable[[], str], name: str = "known answers"
) -> Finding:
    def judge() -> str:
        if _is_random(getattr(settings, role)):
            raise NotApplicable("random weights know nothing")
        try:
            return check()
        except RunError as error:
            if settings.run.min_label_share:
                raise
            raise Caution(f"{error}. With run.min_label_share=0, a run goes on") from None

    return attempt(role, name, judge)


def _is_random(model: ModelSettings) -> bool:
    return model.engine_args.get("load_format") == "dummy"


def _speech(engine: Engine, model: ModelSettings, settings: Settings) -> str:
    """The least of chat models passes this, so it tells a broken one from a weak one."""
    question = ("What is the capital of France? Reply with one word.",)
    [reply] = engine.complete([Request(question, 0, 0, max_tokens=settings.answer.max_tokens)])
    if reply.failure:
        raise RunError(f"{model.model} loaded, but gave no reply ({reply.failure})")
    if _is_random(model):
        return "it loads and generates, with random weights"
    if "paris" not in reply.text.lower():
        raise RunError(f"asked for France's capital, it said {reply.text[:60]!r}. {_SUSPECTS}")
    return "it loads, and answers a plain question"


def _cases() -> list[Case]:
    """Every case has the same note, in which case i is answered by sentence i."""
    return [
        Case(
            case_id=str(number),
            question=known.question,
            sentences=[Sentence(id=str(n), text=k.answer) for n, k in enumerate(_KNOWN, 1)],
        )
        for number, known in enumerate(_KNOWN, 1)
    ]


def _votes(materials: Materials, engine: Engine | None) -> str:
    cases = vote_stage(materials, engine)(_cases())
    if failures := {case.failure for case in cases if case.failure}:
        raise RunError(f"its votes failed as {min(failures)}. {_SUSPECTS}")
    shares = [s.label_share for case in cases for s in case.sentences if s.label_share is not None]
    right = sum(
        all(s.score < case.sentences[i].score for s in case.sentences if s.id != case.case_id)
        for i, case in enumerate(cases)
    )
    found = f"{right} of {len(cases)} cases right"
    found += f", {mean(shares):.0%} of its probability on the labels" if shares else ""
    if right < len(cases) or mean(shares or [1]) < (materials.settings.run.min_label_share or 0.5):
        raise RunError(f"{found}. {_SUSPECTS}")
    return found


def _routes(materials: Materials, engine: Engine | None) -> str:
    cases = [
        Case(case_id=route, narrative=text, failure=Reason.NO_NOTES)
        for route, text in _MESSAGES.items()
    ]
    right = sum(case.route == case.case_id for case in vote_stage(materials, engine)(cases))
    found = f"{right} of {len(cases)} messages routed right"
    if right < len(cases):
        raise RunError(f"{found}. {_SUSPECTS}")
    return found


def _writing(materials: Materials, engine: Engine) -> str:
    cases = _cases()
    for case in cases:
        for sentence in case.sentences:
            sentence.selected = True
    Writer(materials.settings, materials.templates, engine).summarise(cases)
    right = sum(
        case.method == "written"
        and any(known.word in s.text.lower() and case.case_id in s.citations for s in case.answer)
        for case, known in zip(cases, _KNOWN, strict=True)
    )
    found = f"{right} of {len(cases)} answers right, with their citations"
    if right < len(cases):
        raise RunError(f"{found}. {_SUSPECTS}")
    return found


def _verdicts(materials: Materials) -> str:
    checker = load_checker(materials, gpu=materials.settings.writer.gpus > 0)
    evidence = {"1": "The scan showed a broken wrist."}
    claims = ["The wrist is broken.", "The wrist is not broken."]
    true, false = checker.review([Claim(claim, ["1"], evidence) for claim in claims])
    if (true.verdict, false.verdict) != (Verdict.SUPPORTED, Verdict.REJECTED):
        raise RunError("it cannot tell a claim from its opposite; mend check.model or .threshold")
    return "it passes a true claim and stops a false one"
