"""BERTScore as the task sets it: DistilBERT's fourth layer, F1, rescaled."""

import warnings
from collections.abc import Sequence

from bert_score import BERTScorer

MODEL = "distilbert-base-uncased"


class BertScore:
    def __init__(self) -> None:
        self._scorer = BERTScorer(MODEL, num_layers=4, lang="en", rescale_with_baseline=True)
        # For an empty text, bert-score calls this method, which transformers 5 dropped.
        tokenizer = self._scorer._tokenizer
        first, last = tokenizer.cls_token_id, tokenizer.sep_token_id
        tokenizer.build_inputs_with_special_tokens = lambda ids: [first, *ids, last]

    def __call__(self, answers: Sequence[str], references: Sequence[str]) -> list[float]:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The given NumPy array is not writable")
            _, _, f1 = self._scorer.score(list(answers), list(references), batch_size=8)
        return [float(value) for value in f1]
