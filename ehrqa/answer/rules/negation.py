"""Something that one text denies and the other plainly asserts."""

from collections.abc import Iterator
from itertools import pairwise

from ehrqa.answer.rules.people import FAMILY
from ehrqa.answer.rules.poles import words
from ehrqa.answer.rules.problems import Code, Problem
from ehrqa.answer.rules.reading import Passage, Reading
from ehrqa.clinical.clauses import Clause, topic

_DENIES = words(
    r"no(?! (?:more|less|longer|changes?)\b)|not(?! (?:only|yet|more)\b)|never|without"
    r"|den(?:y|ies|ied)|negative for|free of|ruled out"
)
# With any of these a clause may name a thing without saying that it is there.
_HEDGES = words(
    r"no|not|never|none|nothing|neither|without|den(?:y|ies|ied)|negative|free|rul\w{1,3} out|non"
    r"|absen\w+|exclud\w+|unlikely|doubt\w*|normal|clear\w*|intact|benign|resol\w+|gone|stable|away"
    r"|check\w*|look\w*|screen\w*|test\w* for|watch\w*|monitor\w*|evaluat\w+|assess\w*|risks?|call"
    r"|prevent\w*|prophyla\w+|protect\w*|possib\w+|concern\w*|suspect\w*|suspicio\w+|worr\w+|ask\w*"
    r"|avoid\w*|stop\w*|h[eo]ld|paus\w+|quit|off|wait\w*|defer\w*|declin\w+|refus\w+|cancel\w*|fail\w*"
    r"|unable|against|rather|instead|less|low|limit\w*|only|too|pending|await\w*|history|prior|past"
    r"|previous\w*|former\w*|initial\w*|consider\w*|discuss\w*|could|might|would|versus|vs|lack\w*"
    r"|contraindicated|allerg\w+|unchanged|discontinu\w+|remov\w+|improv\w+|control\w*|included"
)
_PLACE = words("in|on|at|over|from")
_TIMED = words(r"until|once|unless|if|when|yet|anymore|longer|more than|first|again|now")
# Denying only these denies nothing that can be matched.
_WEAK = topic(
    "take taking use make made give given feel like see new further significant acute obvious"
)


def denials(reading: Reading) -> Iterator[Problem]:
    if _TIMED.search(reading.claim.text) or _TIMED.search(reading.evidence.text):
        return
    cited = [passage for passage in reading.cited if not FAMILY.search(passage.text)]
    if denied := _clash(cited, [reading.claim]):
        yield Problem(Code.CONTRADICTED, f'The cited text denies this: "{denied}".')
    if denied := _clash([reading.claim], cited):
        yield Problem(Code.CONTRADICTED, f'The cited text says the opposite of "{denied}".')


def _clash(denying: list[Passage], asserting: list[Passage]) -> str | None:
    # "A nodule on the left, but no nodule on the right" asserts the word too.
    own = [stems for passage in denying for stems in _asserted(passage)]
    asserted = [stems for passage in asserting for stems in _asserted(passage)]
    agreed = {stem for passage in asserting for _, stems in _denied(passage) for stem in stems}
    for text, denied in (one for passage in denying for one in _denied(passage)):
        disputed = denied - _WEAK and not denied & agreed and not any(map(denied.issubset, own))
        if disputed and any(map(denied.issubset, asserted)):
            return text
    return None


def _denied(passage: Passage) -> Iterator[tuple[str, frozenset[str]]]:
    """What follows each denial, and each further item of its list."""
    in_list = False
    for clause in passage.clauses:
        denial = _DENIES.search(clause.text)
        if denial and not clause.supposed:
            yield clause.text, topic(clause.text[denial.end() :])
        elif in_list and clause.joint in ("or", "nor"):
            yield clause.text, topic(clause.text)
        # "No swelling in the neck or groin" does not deny the groin.
        opens = denial and not clause.supposed and not _PLACE.search(clause.text, denial.end())
        in_list = bool(opens) or (in_list and _is_item(clause))


def _asserted(passage: Passage) -> Iterator[frozenset[str]]:
    if _HEDGES.search(passage.heading):
        return
    in_list = False
    for clause, following in pairwise([*passage.clauses, None]):
        assert clause
        reached = in_list and (_is_item(clause) or clause.joint in ("or", "nor"))
        in_list = reached or bool(_HEDGES.search(clause.text))
        if not (in_list or clause.supposed or (following and _reaches_back(following, clause))):
            yield topic(clause.text)


def _reaches_back(clause: Clause, previous: Clause) -> bool:
    """As in "fever and chills were absent", "chest pain, resolved" and "nitrite | negative"."""
    alone = " " not in clause.text
    shared = clause.listed and not previous.has_verb and not _DENIES.match(clause.text)
    return bool(_HEDGES.search(clause.text)) and (alone or shared)


def _is_item(clause: Clause) -> bool:
    return clause.listed and not clause.has_verb
