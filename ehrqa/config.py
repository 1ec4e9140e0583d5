"""Every setting, validated. docs/settings.md describes them."""

import re
import zoneinfo
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from ehrqa.access import Access

Count = Annotated[int, Field(ge=1)]
CountOrZero = Annotated[int, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Seconds = Annotated[float, Field(gt=0)]

QuestionColumn = Literal[
    "case_id",
    "question",
    "narrative",
    "patient_id",
    "note_id",
    "asked_at",
    "note",
    "sentences",
    "proxy",
    "message_id",
]
NoteColumn = Literal["note_id", "patient_id", "text", "date", "type", "filed_at", "line", "path"]
Role = Literal["classifier", "writer"]
Rule = Literal["thresholds", "majority", "probability", "context"]

# These change how fast a model runs, and not what it says.
_RESOURCE_ARGUMENTS = {
    "block_size",
    "cpu_offload_gb",
    "device_ids",
    "distributed_executor_backend",
    "download_dir",
    "enable_chunked_prefill",
    "enable_prefix_caching",
    "enforce_eager",
    "gpu_memory_utilization",
    "kv_cache_memory_bytes",
    "max_model_len",
    "max_num_batched_tokens",
    "max_num_seqs",
}


class EngineKind(StrEnum):
    VLLM = "vllm"
    OPENAI = "openai"
    CROSS_ENCODER = "cross-encoder"
    NONE = "none"
    CUSTOM = "module:Class"


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


class InputSettings(Section):
    columns: dict[QuestionColumn, str] = {}
    note_columns: dict[NoteColumn, str] = {}
    encoding: str = "utf-8"
    timezone: str = "UTC"
    date_format: str = ""  # as for strptime, for dates such as 01/02/2024
    exclude_types: list[str] = []
    exclude_security_labels: list[str] = []
    sentence_budget: Annotated[int, Field(ge=1, le=5000)] = 200
    fhir_base: list[str] = []  # the addresses of the server that an export comes from

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError("unknown encoding; try utf-8, cp1252 or utf-16") from None
        return name

    @field_validator("date_format")
    @classmethod
    def _names_a_day(cls, form: str) -> str:
        day = datetime(2024, 11, 25, tzinfo=UTC)
        with suppress(ValueError, re.error):
            if not form or datetime.strptime(day.strftime(form), form).date() == day.date():
                return form
        raise ValueError("give the day, month and year as for strptime, such as %m/%d/%Y")

    @field_validator("timezone")
    @classmethod
    def _known_timezone(cls, name: str) -> str:
        try:
            zoneinfo.ZoneInfo(name)
        except (KeyError, OSError):
            raise ValueError("unknown time zone; use a name such as America/Chicago") from None
        return name


class ChartSettings(Section):
    """For cases that are made from raw notes."""

    headings: bool = True
    follow_changes: bool = False
    rank: bool = False  # by the encoder and select.chart, in place of the cross-encoder
    by_meaning: bool = False  # past the sentence budget, search with the encoder as well as words


class RouteSettings(Section):
    enabled: bool = False
    urgent_cut: Share = 0.3
    no_draft_cut: Share = 0.7


class EncoderSettings(Section):
    model: str = "sentence-transformers/all-MiniLM-L6-v2"
    revision: str = ""


class QuestionSettings(Section):
    rewrite: Literal["never", "missing", "always"] = "never"
    word_limit: Count = 15
    only: bool = False
    split: bool = False

    @model_validator(mode="after")
    def _only_needs_rewriting(self) -> Self:
        if self.only and self.rewrite != "always":
            raise ValueError("question.only needs question.rewrite=always")
        return self


class ModelSettings(Section):
    """Which model serves a phase, and where it runs."""

    engine: str = "vllm"
    model: str = ""
    revision: str = ""
    engine_args: dict[str, Any] = {}
    device: Literal["gpu", "cpu", "auto"] = (
        "gpu"  # auto: the CPU, or for the small models a free GPU
    )
    tensor_parallel: Count = 1
    replicas: CountOrZero = 0  # 0: as many as the cluster holds
    base_url: str = ""
    concurrency: Count = 16
    timeout: Seconds = 120
    retries: CountOrZero = 4
    template_args: dict[str, Any] = {}  # for the chat template, such as enable_thinking

    @property
    def kind(self) -> EngineKind:
        return next((kind for kind in EngineKind if kind == self.engine), EngineKind.CUSTOM)

    @property
    def has_weights(self) -> bool:
        """Whether ehrqa itself loads them."""
        return self.kind in (EngineKind.VLLM, EngineKind.CROSS_ENCODER)

    @property
    def gpus(self) -> int:
        needs_none = self.device != "gpu" or self.kind in (EngineKind.OPENAI, EngineKind.NONE)
        return 0 if needs_none else self.tensor_parallel

    @property
    def offers_gpu(self) -> bool:
        """To the small models that run beside it, or in its place."""
        return bool(self.gpus) or (self.device == "auto" and self.kind is EngineKind.CROSS_ENCODER)

    @property
    def identity(self) -> tuple[Any, ...]:
        """All that decides what the model says. Fingerprints hold it, so its form is fixed."""
        arguments = {k: v for k, v in self.engine_args.items() if k not in _RESOURCE_ARGUMENTS}
        identity = self.engine, self.model, self.revision, arguments
        return (*identity, self.template_args) if self.template_args else identity

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.kind is not EngineKind.NONE and not self.model:
            raise ValueError("name a model; for a server, give --server URL and --model NAME")
        url = urlsplit(self.base_url)
        has_address = url.scheme in ("http", "https") and url.hostname
        if self.kind is EngineKind.OPENAI and not has_address:
            raise ValueError("the openai engine needs a base_url, such as http://HOST:8000/v1")
        if url.username or url.password or url.query or "hf_token" in self.engine_args:
            raise ValueError("settings are stored: put secrets in OPENAI_API_KEY or HF_TOKEN")
        for name in ("model", "revision", "tensor_parallel_size"):
            if name in self.engine_args:
                raise ValueError(f"set {name.removesuffix('_size')} itself, not in engine_args")
        return self


class VoteSettings(Section):
    method: Literal["samples", "one-pass", "none"] = "samples"
    samples: Annotated[int, Field(ge=1, le=1000)] = 20
    temperature: Annotated[float, Field(ge=0, le=2)] = 1.0
    context: bool = False
    candidates: CountOrZero = 0  # of a chart's sentences, for each question; 0 for all


class ExampleSettings(Section):
    count: CountOrZero = 30
    shared: bool = False
    source: str = ""  # XML or a run folder; empty for the shipped cases
    key: str = ""
    warn_if_shipped: bool = False

    @model_validator(mode="after")
    def _source_with_key(self) -> Self:
        if bool(self.source) != bool(self.key):
            raise ValueError("give examples.source and examples.key together")
        return self


class RankSettings(Section):
    """Two logistic models: which sentences answer a question, and whether any does."""

    weights: dict[str, float] = {}
    intercept: float = 0.0
    near_best: Share = 0.5  # of the best's probability, for a sentence that is not on its subject
    least: Share = 0.08  # the probability that any sentence needs, to join the best
    draft_weights: dict[str, float] = {}
    draft_intercept: float = 0.0
    draft_cut: Share = 0.5


class SelectSettings(Section):
    rule: Rule = "thresholds"
    mode: Literal["strict", "lenient"] = "lenient"
    essential_votes: Count = 2
    supplementary_votes: Count = 1
    supplementary_alone: bool = False
    cut: Share = 0.5
    weights: dict[str, float] = {}
    intercept: float = 0.0
    fitted_for: str = ""  # the classifier model that a fitted profile belongs to
    fitted_on: list[str] = []  # content digests of the cases that it was fitted on
    chart: RankSettings = RankSettings()


class AnswerSettings(Section):
    word_limit: Annotated[int, Field(ge=10)] = 75
    max_evidence: CountOrZero = 0  # 0: the writer sees every selected sentence
    append_citations: bool = True
    temperature: Annotated[float, Field(ge=0, le=2)] = 0.0
    max_tokens: Count = 256
    align: str = ""  # a 2026 key whose answers are aligned to the notes
    voice: Literal["clinician", "patient"] = "clinician"
    sensitive: str = ""  # a file of terms, or "shipped"
    structured: bool = False  # JSON under a schema, in place of the paper's pipes
    site: str = ""  # a file of the site's greeting, closing and standard lines


class CheckSettings(Section):
    enabled: bool = False
    model: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    revision: str = ""
    threshold: Share = 0.3
    contradiction: Share = 0.8  # the least probability of a contradiction that rejects
    judge: bool = True
    vocabulary: str = ""  # a file of the site's shorthand and drugs


class RunSettings(Section):
    """How the work is done. None of this changes a result."""

    shard_size: Count = 128
    error_budget: Share = 0.05
    errors_allowed: CountOrZero = 20
    max_restarts: CountOrZero = 10
    wait_seconds: Seconds = 1800
    stall_seconds: Seconds = 7200
    min_label_share: Share = 0.5  # 0 goes on with a classifier that ignores the labels
    access: Access = Access.OWNER


class Settings(Section):
    seed: int = 0
    prompts: str = ""  # a folder whose templates replace the shipped ones
    input: InputSettings = InputSettings()
    question: QuestionSettings = QuestionSettings()
    classifier: ModelSettings
    vote: VoteSettings = VoteSettings()
    examples: ExampleSettings = ExampleSettings()
    select: SelectSettings = SelectSettings()
    writer: ModelSettings
    answer: AnswerSettings = AnswerSettings()
    check: CheckSettings = CheckSettings()
    run: RunSettings = RunSettings()
    chart: ChartSettings = ChartSettings()
    route: RouteSettings = RouteSettings()
    encoder: EncoderSettings = EncoderSettings()

    @property
    def classifier_is_llm(self) -> bool:
        return self.classifier.kind is not EngineKind.CROSS_ENCODER

    @property
    def casts_votes(self) -> bool:
        return self.classifier_is_llm and self.vote.method != "none"

    @property
    def writer_selects(self) -> bool:
        """With no votes, the writer reads the first stage, and the evidence is what it cites."""
        return self.classifier_is_llm and not self.casts_votes

    @property
    def has_writer(self) -> bool:
        return self.writer.kind is not EngineKind.NONE

    @property
    def one_model(self) -> bool:
        """Whether the classifier is also the writer, so that one engine can be both."""
        first, second = self.classifier, self.writer
        return (first.identity, first.base_url) == (second.identity, second.base_url)

    @property
    def ranks_charts(self) -> bool:
        return self.chart.rank and not self.classifier_is_llm

    @property
    def uses_encoder(self) -> bool:
        return self.votes_with_encoder or self.chart.by_meaning

    @property
    def votes_with_encoder(self) -> bool:
        if self.classifier_is_llm:
            return bool(self.vote.candidates) or self.writer_selects
        return self.chart.rank or self.route.enabled

    @property
    def uses_checker(self) -> bool:
        return self.check.enabled or bool(self.answer.align)

    @property
    def has_judge(self) -> bool:
        return self.has_writer and self.check.judge

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name, model, own, others in (
            ("classifier", self.classifier, EngineKind.CROSS_ENCODER, EngineKind.NONE),
            ("writer", self.writer, EngineKind.NONE, EngineKind.CROSS_ENCODER),
        ):
            if model.kind is others or (
                model.kind is EngineKind.CUSTOM and ":" not in model.engine
            ):
                raise ValueError(f"{name}.engine must be vllm, openai or {own}")
        select = self.select
        # By the last part of the name, so that a folder can stand for the hub's model.
        if (
            select.fitted_for
            and PurePath(select.fitted_for).name != PurePath(self.classifier.model).name
        ):
            raise ValueError(
                f"this profile's selection was fitted for {select.fitted_for}, not "
                f"{self.classifier.model}; fit one for that model with `ehrqa calibrate`"
            )
        if select.rule in ("thresholds", "majority") and not self.classifier_is_llm:
            raise ValueError("a cross-encoder casts no votes: use select.rule=probability")
        if self.writer_selects and not self.has_writer:
            raise ValueError("vote.method=none leaves the choice to the writer, so it needs one")
        if select.rule == "thresholds" and select.essential_votes > self.vote.samples:
            raise ValueError("select.essential_votes is above vote.samples, so nothing can pass")
        if select.rule == "context" and not select.weights:
            raise ValueError("select.rule=context needs weights from `ehrqa calibrate`")
        return self
