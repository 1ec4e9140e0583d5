"""The text metrics that can run here, each loaded once."""

import warnings
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from importlib.util import find_spec
from typing import NamedTuple

from ehrqa.errors import require

ROUGES = ("rouge1", "rouge2", "rougeL", "rougeLsum")
TEXT_METRICS = ("bleu", *ROUGES, "sari", "bertscore", "alignscore", "medcon")
_INSTALL = "install the score extra: `make install` in the checkout"
_BERT_MODEL = "distilbert-base-uncased"


class Comparison(NamedTuple):
    """One case's texts."""

    answer: str
    reference: str
    sari_reference: str = ""
    sari_source: str = ""


_Metric = Callable[[Sequence[Comparison]], list[float]]


class TextMetrics:
    """An optional metric that was asked for and cannot load is an error. Others are `missing`."""

    def __init__(
        self, alignscore: str | None = None, quickumls: str | None = None, *, skip: bool = False
    ) -> None:
        self._alignscore, self._quickumls, self._skip = alignscore, quickumls, skip
        self._missing: dict[str, str] = {}

    def missing(self) -> dict[str, str]:
        """How to get each metric that cannot run. This loads the rest, so call it to fail early."""
        return {name: self._missing[name] for name in TEXT_METRICS if name not in self._metrics}

    def score(self, texts: Sequence[Comparison], names: Sequence[str]) -> dict[str, list[float]]:
        """Each case's points, for those of the named metrics that can run."""
        return {
            name: [100 * value for value in self._metrics[name](texts)]
            for name in names
            if name in self._metrics
        }

    @cached_property
    def _metrics(self) -> dict[str, _Metric]:
        if self._skip:
            self._missing = dict.fromkeys(TEXT_METRICS, "leave out --no-text-metrics")
            return {}
        return self._medcon() | self._align() | self._overlap() | self._bertscore()

    def _overlap(self) -> dict[str, _Metric]:
        if not (find_spec("sacrebleu") and find_spec("rouge_score")):
            self._missing |= dict.fromkeys(("bleu", *ROUGES, "sari"), _INSTALL)
            return {}
        from ehrqa.evaluation.scoring.overlap import bleu, rouge, sari

        return {
            "bleu": _case_by_case(bleu),
            **{kind: _case_by_case(partial(rouge, kind)) for kind in ROUGES},
            "sari": lambda texts: [sari(t.answer, t.sari_reference, t.sari_source) for t in texts],
        }

    def _bertscore(self) -> dict[str, _Metric]:
        if not find_spec("bert_score"):
            self._missing["bertscore"] = _INSTALL
            return {}

        _quieten_transformers()
        try:
            model = BertScore()
        except Exception as error:  # The hub's errors share no base class.
            self._missing["bertscore"] = (
                f"its model did not load ({type(error).__name__}); fetch it where the hub can be "
                f"reached: hf download {_BERT_MODEL}"
            )
            return {}
        return {
            "bertscore": lambda texts: model(
                [text.answer for text in texts], [text.reference for text in texts]
            )
        }

    def _align(self) -> dict[str, _Metric]:
        if not self._alignscore:
            self._missing["alignscore"] = "add --alignscore yzha/AlignScore, or a checkpoint's path"
            return {}
        require("nltk", f"For AlignScore, {_INSTALL}")
        from ehrqa.evaluation.scoring.alignscore import AlignScore

        _quieten_transformers()
        return {"alignscore": _case_by_case(AlignScore(self._alignscore))}

    def _medcon(self) -> dict[str, _Metric]:
        if not self._quickumls:
            self._missing["medcon"] = "add --quickumls with an index built from your copy of UMLS"
            return {}
        require("quickumls", "For MEDCON, install the medcon extra: `make install EXTRAS=medcon`")
        from ehrqa.evaluation.scoring.medcon import Medcon

        return {"medcon": _case_by_case(Medcon(self._quickumls))}


def _case_by_case(metric: Callable[[str, str], float]) -> _Metric:
    return lambda texts: [metric(text.answer, text.reference) for text in texts]


def _quieten_transformers() -> None:
    """Its report on unused weights would bury our own warnings."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()


class BertScore:
    def __init__(self) -> None:
        from bert_score import BERTScorer

        self._scorer = BERTScorer(_BERT_MODEL, num_layers=4, lang="en", rescale_with_baseline=True)
        # For an empty text, bert-score calls this method, which transformers 5 dropped.
        tokenizer = self._scorer._tokenizer
        first, last = tokenizer.cls_token_id, tokenizer.sep_token_id
        tokenizer.build_inputs_with_special_tokens = lambda ids: [first, *ids, last]

    def __call__(self, answers: Sequence[str], references: Sequence[str]) -> list[float]:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The given NumPy array is not writable")
            _, _, f1 = self._scorer.score(list(answers), list(references), batch_size=8)
        return [float(value) for value in f1]
