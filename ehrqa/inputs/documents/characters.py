"""Characters that are stored as something other than what they show."""

import unicodedata
from string import ascii_letters

# In the Symbol font "m" shows as mu, so "50 mg" is really "50 μg".
_SYMBOL = str.maketrans(
    ascii_letters + "£³±´¸¹»°¬\xad®¯«·¥Ö¢²ÒÓÔâãä",
    "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≤≥±×÷≠≈°←↑→↓↔•∞√′″®©™®©™",
)
_WINGDINGS = str.maketrans("oq¨xýþüûl§Øßàáâçèéê", "☐☐☐☒☒☑✓✗•••←→↑↓←→↑↓")
_PRIVATE = {0xF000 + code: code for code in range(0x20, 0x100)}  # where such fonts' codes are kept
_PLAIN = (
    dict.fromkeys([*range(9), *range(14, 32), 0x7F, 0xAD, 0x200B, 0xFEFF], "")
    | dict.fromkeys([0x0B, 0x0C, 0x0D, 0x85, 0x2028, 0x2029], "\n")
    | dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F], " ")
    | {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
    | {0x2011: "-"}
)
BULLETS = "•●○◦▪■‣·\uf0b7\uf0a7"


def is_symbolic(font: str) -> bool:
    return font.lower() in ("symbol", "symbolmt", "wingdings", "wingdings-regular")


def as_shown(text: str, font: str) -> str:
    if not is_symbolic(font):
        return text
    return text.translate(_PRIVATE).translate(_SYMBOL if font[0] in "Ss" else _WINGDINGS)


def plain(text: str) -> str:
    """Without ligatures, odd spaces and control characters. NFKC would also make 10⁹ into 109."""
    return text.translate(_PLAIN)


def checkbox(ticked: bool) -> str:
    return "☒ " if ticked else "☐ "


def raised(text: str) -> str:
    """10^9 is not 109, but 2nd needs no mark."""
    return text if text.strip() in ("", "st", "nd", "rd", "th", "®", "™") else "^" + text.lstrip()
