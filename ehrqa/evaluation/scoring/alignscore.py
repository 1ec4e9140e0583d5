"""AlignScore (Zha et al., 2023) in its nli_sp mode, from the published Lightning checkpoint."""

from pathlib import Path
from statistics import fmean

import torch
from huggingface_hub import hf_hub_download
from nltk.tokenize import PunktTokenizer
from transformers import AutoConfig, AutoModel, AutoTokenizer

from ehrqa.errors import InputError
from ehrqa.storage import Location

CHECKPOINT = "AlignScore-base.ckpt"
_CHUNK_WORDS = 350
_ALIGNED = 0  # the first of the three-way head's classes


class AlignScore:
    def __init__(self, checkpoint: str) -> None:
        """`checkpoint` is a file, or a folder or hub repository that holds AlignScore-base.ckpt."""
        try:
            self._split = PunktTokenizer().tokenize
        except LookupError:
            raise InputError(
                "AlignScore needs NLTK's sentence splitter: python -m nltk.downloader punkt_tab"
            ) from None
        backbone, weights = _read(_find(checkpoint))
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(backbone)
            config = AutoConfig.from_pretrained(backbone)
        except (OSError, ValueError):
            raise InputError(
                f"AlignScore needs the tokenizer and config of {backbone}; "
                f"fetch them where the hub can be reached: hf download {backbone}"
            ) from None
        # Named as in the checkpoint, whose other heads play no part in this mode.
        self._model = torch.nn.ModuleDict(
            {
                "base_model": AutoModel.from_config(config),
                "tri_layer": torch.nn.Linear(config.hidden_size, 3),
            }
        )
        try:
            self._model.load_state_dict({name: weights[name] for name in self._model.state_dict()})
        except (KeyError, RuntimeError):
            raise InputError(
                f"{checkpoint} lacks AlignScore's weights for {backbone}; use {CHECKPOINT}"
            ) from None
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        self._model.eval().to(self._device)

    def __call__(self, answer: str, reference: str) -> float:
        """The mean, over the answer's sentences, of the best support from any chunk."""
        context = chunks(self._split(reference), len(reference.split()))
        support = [
            max(self._support(chunk, claim) for chunk in context) for claim in self._split(answer)
        ]
        return fmean(support) if support else 0.0

    def _support(self, chunk: str, claim: str) -> float:
        limit = self._tokenizer.model_max_length
        claim_fits = len(self._tokenizer("", claim, verbose=False)["input_ids"]) < limit
        pair = self._tokenizer(
            [chunk],
            [claim],
            truncation="only_first" if claim_fits else "longest_first",
            max_length=limit,
            return_tensors="pt",
        )
        with torch.inference_mode():
            pooled = self._model["base_model"](**pair.to(self._device)).pooler_output
            return float(self._model["tri_layer"](pooled).softmax(-1)[0, _ALIGNED])


def chunks(sentences: list[str], words: int) -> list[str]:
    """Equal numbers of sentences, about 350 words at most; what is left over is one more chunk."""
    size = max(len(sentences) // (words // _CHUNK_WORDS + 1), 1)
    return [" ".join(sentences[at : at + size]) for at in range(0, len(sentences) or 1, size)]


def _find(checkpoint: str) -> Location:
    place = Location.of(checkpoint)
    file = place / CHECKPOINT if place.is_folder() else place
    if file.is_file():
        return file
    if place.scheme or place.is_folder() or place.suffix == ".ckpt":
        raise InputError(f"{file}: no such file; --alignscore takes a checkpoint or a hub name")
    try:
        return Location.of(Path(hf_hub_download(checkpoint, CHECKPOINT)))
    except Exception as error:  # The hub's errors share no base class.
        raise InputError(
            f"{checkpoint} is not a file, and the hub gave no {CHECKPOINT} under that name "
            f"({type(error).__name__}); download it and give --alignscore its path"
        ) from None


def _read(file: Location) -> tuple[str, dict[str, torch.Tensor]]:
    """The name of the encoder, and the weights. No code in the file is run."""
    try:
        with file.open_seekable() as stream:
            saved = torch.load(stream, map_location="cpu", weights_only=True)
        return saved["hyper_parameters"]["model"], saved["state_dict"]
    except Exception as error:  # Unpickling fails in many ways.
        raise InputError(
            f"{file} is not an AlignScore checkpoint of plain weights ({type(error).__name__}); "
            f"use the published {CHECKPOINT}"
        ) from None
