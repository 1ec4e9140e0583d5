"""BLEU, ROUGE and SARI of one answer, from 0 to 1."""

from collections import Counter

from rouge_score.rouge_scorer import RougeScorer
from sacrebleu import BLEU
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

_BLEU = BLEU(smooth_method="none", effective_order=False)
_TOKENIZER = Tokenizer13a()
_Ngrams = Counter[tuple[str, ...]]


def bleu(answer: str, reference: str) -> float:
    return float(_BLEU.corpus_score([answer], [[reference]]).score) / 100


def rouge(kind: str, answer: str, reference: str) -> float:
    return float(RougeScorer([kind]).score(reference, answer)[kind].fmeasure)


def sari(answer: str, reference: str, source: str) -> float:
    """How well the answer keeps, deletes and adds the source's n-grams, as the reference does.

    The task uses Hugging Face's variant, whose library would fetch its code at run time.
    """
    texts = [_TOKENIZER(text.lower()).split(" ") for text in (answer, reference, source)]
    return sum(_edit_score(*(_ngrams(words, n) for words in texts)) for n in range(1, 5)) / 4


def _ngrams(words: list[str], n: int) -> _Ngrams:
    return Counter(tuple(words[start : start + n]) for start in range(len(words) - n + 1))


def _edit_score(answer: _Ngrams, reference: _Ngrams, source: _Ngrams) -> float:
    kept, deleted = source & answer, source - answer
    rightly_kept = kept & reference
    keeping = _harmonic_mean(
        _mean_share(rightly_kept, kept), _ratio(rightly_kept.total(), (source & reference).total())
    )
    deleting = _mean_share(deleted - reference, deleted)
    added, wanted = answer.keys() - source.keys(), reference.keys() - source.keys()
    rightly_added = len(added & wanted)
    adding = _harmonic_mean(_ratio(rightly_added, len(added)), _ratio(rightly_added, len(wanted)))
    return (keeping + deleting + adding) / 3


def _mean_share(right: _Ngrams, made: _Ngrams) -> float:
    return _ratio(sum(right[ngram] / times for ngram, times in made.items()), len(made))


def _ratio(part: float, whole: float) -> float:
    """In this variant, doing nothing where there is nothing to do is perfect."""
    return part / whole if whole else 1.0


def _harmonic_mean(first: float, second: float) -> float:
    return 2 * first * second / (first + second) if first + second else 0.0
