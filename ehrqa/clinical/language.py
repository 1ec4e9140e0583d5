"""Which language a text is in, and just enough Spanish to read a reply's dates and doses."""

import re
from collections.abc import Container
from typing import Literal

Language = Literal["english", "spanish", "other"]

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
_UNACCENTED = str.maketrans("áéíóú", "aeiou")
_SHORTEST_DRUG = 7  # letters. A shorter brand may be a Spanish word.
_PAIRS = """
enero:january febrero:february marzo:march abril:april mayo:may junio:june julio:july agosto:august
septiembre:september octubre:october noviembre:november diciembre:december
minuto:minute minutos:minutes hora:hour horas:hours día:day días:days semana:week semanas:weeks
mes:month meses:months año:year años:years cada:every vez:times veces:times diario:daily
diaria:daily dos:2 tres:3 cuatro:4 cinco:5 seis:6 siete:7 ocho:8 nueve:9 diez:10 doce:12
quince:15 veinte:20 veinticinco:25 treinta:30 cuarenta:40 cincuenta:50 cien:100 mil:1000
miligramos:mg microgramos:mcg gramos:g unidades:units litro:liter litros:liters libras:pounds
tableta:tablet tabletas:tablets pastilla:tablet pastillas:tablets gota:drop gotas:drops
izquierdo:left izquierda:left derecho:right derecha:right madre:mother mamá:mother padre:father
papá:father hermana:sister hermano:brother hija:daughter hijo:son esposa:wife esposo:husband
abuela:grandmother abuelo:grandfather tía:aunt tío:uncle mi:my
"""
_IN_ENGLISH = dict(pair.split(":") for pair in _PAIRS.split())
_SPANISH = re.compile(
    r"\b(?:de|del|el|la|las|los|su|sus|que|con|por|para|una?|es|en|y|se|mi|cada|al|lo|tomar|tome)\b|[¿ñí]"
)
_PHRASES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\buna times\b", "1 times"),
        (r"\b(?:al|a la|por) (?=day|week|month|year)", "a "),
        (r"(?<=\d) a (?=\d)", " to "),
        (r"(?<=\d) de (?=[a-z])| del? (?=\d{4}\b)", " "),
        (r"\b(\w{1,20}) (left|right)\b", r"\2 \1"),
    ]
]


def language_of(text: str) -> Language | None:
    """By its commonest words and its letters. None if it shows no sign of any."""
    words = _WORD.findall(text.lower().replace("'", "").replace("’", ""))
    letters = "".join(words)
    if sum(not letter.isascii() for letter in letters) > 0.2 * len(letters):
        return "other"
    english, other = (sum(word in known for word in words) for known in (_ENGLISH, _OTHER))
    if (other >= 2 or (other and not english and len(words) < 4)) and other >= english:
        return "spanish" if is_spanish(text) else "other"
    return "english" if english else None


def is_english(text: str) -> bool:
    found = language_of(text)
    return found == "english" if found else len(_WORD.findall(text)) < _WORDS_TO_JUDGE_BY


def is_foreign(text: str) -> bool:
    return language_of(text) in ("spanish", "other")


def is_spanish(text: str) -> bool:
    return len(set(_SPANISH.findall(text.lower()))) >= 2


def glossed(text: str, drugs: Container[str]) -> str:
    """Lower-case Spanish with those words, and the names of drugs, in English."""

    def in_english(word: re.Match[str]) -> str:
        stem = word[0].translate(_UNACCENTED).rstrip("ao")
        names = (stem, f"{stem}e") if len(stem) >= _SHORTEST_DRUG else ()
        return next((name for name in names if name in drugs), _IN_ENGLISH.get(word[0], word[0]))

    text = re.sub(r"\w+", in_english, text)
    for pattern, replacement in _PHRASES:
        text = pattern.sub(replacement, text)
    return text
