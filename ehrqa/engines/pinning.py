"""Fixes which version of each model is meant, without fetching its weights."""

import hashlib
import json
from pathlib import Path

from ehrqa.config import Settings
from ehrqa.engines.loading import check_installed
from ehrqa.errors import InputError
from ehrqa.hashing import digest

_SLICE_BYTES = 1 << 16
_WITHOUT_ENCODER = ". Or do without it, with vote.candidates=0 and chart.by_meaning=false"


def pin_models(settings: Settings, known: dict[str, str]) -> tuple[Settings, dict[str, str]]:
    """Also gives the revisions by model. A run keeps those that it knows, though the hub moves."""
    check_installed(settings.classifier)
    check_installed(settings.writer)
    used = {
        "classifier": settings.classifier.has_weights,
        "writer": settings.writer.has_weights,
        "check": settings.uses_checker,
        "encoder": settings.uses_encoder,
    }
    revisions: dict[str, str] = {}
    pinned = {}
    for name in filter(used.get, used):
        section = getattr(settings, name)
        wanted = section.revision or known.get(section.model, "")
        try:
            revision = find_revision(section.model, wanted)
        except InputError as error:
            optional = _WITHOUT_ENCODER if name == "encoder" and settings.casts_votes else ""
            raise InputError(f"{name}.model: {error}{optional}") from None
        if name == "check":
            _check_entailment_model(section.model, revision)
        revisions[section.model] = revision
        pinned[name] = section.model_copy(update={"revision": revision})
    return settings.model_copy(update=pinned), revisions


def pin_checker(settings: Settings) -> Settings:
    """For the checker alone, with its judge. The classifier need not be there."""
    if settings.has_judge:
        check_installed(settings.writer)
        if settings.writer.has_weights:
            find_revision(settings.writer.model, settings.writer.revision)
    revision = find_revision(settings.check.model, settings.check.revision)
    _check_entailment_model(settings.check.model, revision)
    check = settings.check.model_copy(update={"revision": revision})
    return settings.model_copy(update={"check": check})


def find_revision(model: str, revision: str) -> str:
    """The hub commit of a model, or a digest of a folder's. Fetches no weights."""
    from huggingface_hub import errors, hf_hub_download

    if Path(model).is_dir():
        return digest([_sampled(file) for file in sorted(Path(model).iterdir()) if file.is_file()])
    try:
        return Path(hf_hub_download(model, "config.json", revision=revision or None)).parent.name
    except errors.GatedRepoError:
        raise InputError(
            f"{model} is gated: accept its licence at huggingface.co/{model}, then set HF_TOKEN"
        ) from None
    except (OSError, ValueError, errors.HfHubHTTPError, errors.EntryNotFoundError):
        raise InputError(
            f"{model} is neither a folder nor a model that can be fetched. Check the name and "
            "revision; if it is gated, accept its licence and set HF_TOKEN; if you are offline, "
            "download it first"
        ) from None


def _sampled(file: Path) -> tuple[str, int, str]:
    """Enough of a file to tell one fine-tune from another, without reading 40 GB."""
    size, content = file.stat().st_size, hashlib.sha256()
    with file.open("rb") as stream:
        for offset in range(0, size, max(size // 64, _SLICE_BYTES)):
            stream.seek(offset)
            content.update(stream.read(_SLICE_BYTES))
    return file.name, size, content.hexdigest()


def _check_entailment_model(model: str, revision: str) -> None:
    from huggingface_hub import hf_hub_download

    config = Path(model, "config.json")
    if not config.is_file():
        config = Path(hf_hub_download(model, config.name, revision=revision))
    if "entailment" not in str(json.loads(config.read_bytes()).get("id2label")).lower():
        raise InputError(f"check.model: {model} has no entailment label; use an NLI model")
