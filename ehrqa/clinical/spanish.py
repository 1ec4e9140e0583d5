"""Just enough Spanish for the rules to read a reply's dates, doses, sides and relatives."""

import re

_PAIRS = """
enero:january febrero:february marzo:march abril:april mayo:may junio:june julio:july agosto:august
septiembre:september octubre:october noviembre:november diciembre:december
minuto:minute minutos:minutes hora:hour horas:hours día:day días:days semana:week semanas:weeks
mes:month meses:months año:year años:years cada:every vez:times veces:times diario:daily
diaria:daily dos:2 tres:3 cuatro:4 cinco:5 seis:6 siete:7 ocho:8 nueve:9 diez:10 doce:12
miligramos:mg microgramos:mcg gramos:g unidades:units litro:liter litros:liters libras:pounds
tableta:tablet tabletas:tablets pastilla:tablet pastillas:tablets gota:drop gotas:drops
izquierdo:left izquierda:left derecho:right derecha:right madre:mother mamá:mother padre:father
papá:father hermana:sister hermano:brother hija:daughter hijo:son esposa:wife esposo:husband
abuela:grandmother abuelo:grandfather tía:aunt tío:uncle mi:my
"""
_ENGLISH = dict(pair.split(":") for pair in _PAIRS.split())
_COMMON = re.compile(
    r"\b(?:de|del|el|la|las|los|su|sus|que|con|por|para|una?|es|en|y|se|mi)\b|[¿ñí]"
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


def is_spanish(text: str) -> bool:
    return len(set(_COMMON.findall(text.lower()))) >= 2


def glossed(text: str) -> str:
    """Lower-case Spanish with those words in English."""
    text = re.sub(r"\w+", lambda word: _ENGLISH.get(word[0], word[0]), text)
    for pattern, replacement in _PHRASES:
        text = pattern.sub(replacement, text)
    return text
