"""Whether a model will serve on this node, by its kind of engine. No weights are loaded."""

from collections.abc import Iterable
from functools import partial

from ehrqa.config import EngineKind, ModelSettings, Role, Settings
from ehrqa.engines.findings import Caution, Finding, attempt
from ehrqa.engines.loading import check_installed, load_engine, switch_off_telemetry
from ehrqa.engines.protocol import Request
from ehrqa.engines.vllm_checks import VllmChecks
from ehrqa.engines.weights import find_weights

_FETCH_AGAIN = "Check the name, or fetch the model again on every node"


def check_model(role: Role, settings: Settings) -> list[Finding]:
    """The checker goes with the writer, whose worker it runs in."""
    switch_off_telemetry()
    model: ModelSettings = getattr(settings, role)
    findings: Iterable[Finding] = []
    if model.kind is EngineKind.VLLM:
        installed = attempt(role, "installation", partial(_installed, model))
        findings = [installed] if installed.failed else VllmChecks(role, settings)
    elif model.kind is EngineKind.OPENAI:
        tokens = settings.answer.max_tokens if role == "writer" else 1  # A writer may think first.
        findings = [attempt(role, "server", partial(_server, model, tokens))]
    elif model.kind is EngineKind.CROSS_ENCODER:
        check = partial(_small_model, model.model, model.revision)
        findings = [attempt(role, "files", check, _FETCH_AGAIN)]
    if role == "classifier" and settings.uses_encoder:
        check = partial(_small_model, settings.encoder.model, settings.encoder.revision)
        findings = [*findings, attempt("encoder", "files", check, _FETCH_AGAIN)]
    if role == "writer" and settings.uses_checker:
        check = partial(_small_model, settings.check.model, settings.check.revision)
        findings = [*findings, attempt("checker", "files", check, _FETCH_AGAIN)]
    return list(findings)


def _installed(model: ModelSettings) -> str:
    check_installed(model)
    return ""


def _server(model: ModelSettings, max_tokens: int) -> str:
    """A wrong address, key or model name raises. A busy server may yet recover."""
    request = Request(("Say hello.",), seed=0, temperature=0, max_tokens=max_tokens)
    [reply] = load_engine(model).complete([request])
    if reply.failure:
        raise Caution(f"{model.base_url} gave no reply to a short request ({reply.failure})")
    return f"{model.model} answers at {model.base_url}"


def _small_model(model: str, revision: str) -> str:
    from transformers import AutoConfig, AutoTokenizer

    version = {"revision": revision} if revision else {}
    AutoConfig.from_pretrained(model, **version)
    AutoTokenizer.from_pretrained(model, **version)
    where = "on this node" if find_weights(model, revision).are_here else "to fetch"
    return f"{model}: its tokenizer loads, and its weights are {where}"
