"""Whether a message is in English, by its commonest words and its letters."""

import re

_ENGLISH = frozenset(
    """about after all am and any are at back be been but by can could did does dont for from get
    got had has have he hello her hi him his how i if im is it its just like my need not now of ok
    on or our out please she should still take thank thanks that the them there they this to too
    up want was we were what whats when which why will with would yes you your""".split()  # noqa: SIM905
)
# Of Spanish, Portuguese, French, Italian, German, Dutch, Tagalog, Vietnamese and Haitian Creole.
_OTHER = frozenset(
    """ahora ako ang avec bonjour che como con cuál cuándo cuánto cómo das de debo del desde dice
    dolor el ella esta estoy est está et eu gracias habe het hola ich ik ist je ko la las le les
    los ma mais mein meine merci meu mga mi mis mon mucho muy mwen nao ng nicht não obrigado para
    pas pero po por posso pour puedo que qué sa se si son sono su tengo tiene tomar tôi um un una
    und une y yo""".split()  # noqa: SIM905
)
_WORD = re.compile(r"[^\W\d_]+")
_WORDS_TO_JUDGE_BY = 8


def is_english(message: str) -> bool:
    words = _WORD.findall(message.lower().replace("'", "").replace("’", ""))
    letters = "".join(words)
    if sum(not letter.isascii() for letter in letters) > 0.2 * len(letters):
        return False
    english, other = (sum(word in known for word in words) for known in (_ENGLISH, _OTHER))
    if other >= 2 or (other and not english and len(words) < 4):
        return english > other
    return bool(english) or len(words) < _WORDS_TO_JUDGE_BY
