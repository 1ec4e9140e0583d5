"""The headings under which a sentence says something else than it does alone."""

from enum import Enum

from ehrqa.charts.splitting.cues import DOCUMENT, KIN, any_of

_SEEK = r"call|return(?! to (?:work|school|sport))|seek|contact|go to|come back|notify|get help"


class Topic(Enum):
    """Each value finds such a heading. The first to match counts."""

    FAMILY = any_of(
        r"fam(?:ily)?(?:\W+\w+){0,2}\W+(?:history|hx)|fam?hx|fm?hx?|^family$"
        rf"|^(?:her |his )?{KIN.pattern}"
    )
    WARNING = any_of(
        rf"(?:{_SEEK}).{{0,80}}\b(?:if|for|when|with)|when (?:to|should)|reasons to|watch"
        r"|look out|return precautions?|(?:warning|danger) signs?|red flags?|safety.net\w*|^if"
    )
    ALLERGY = any_of(r"allerg(?:y|ies|ic|ens?)|intolerances?|adverse (?:drug )?reactions?|adrs?")
    STOP = any_of(
        r"stop(?:ped)?|discontinued?|d/c(?:['’]?d)?|(?:with)?h[eo]ld|paused?|ceased?|quit|avoid"
        r"|suspend(?:ed)?|(?:stay|keep) away|not(?! changed)|never|no longer|don['’]?ts?|inactive"
        r"|refrain|contraindicated|restrictions?|limit|off limits|unsafe|prohibited|cancell?ed"
    )
    GO = any_of(
        r"start(?:ed)?|begin|continued?|resume|restart|keep|new med\w*|^new$|changed?|unchanged"
        r"|increased?|decreased?|ok(?:ay)?|fine|safe|allowed|cleared|permitted|you (?:may|can)"
    )
    QUALIFIED = any_of(
        r"negatives?|positives?|denie[sd]|pending|ruled? out|differentials?|ddx|side effects?"
        r"|risks?|possible|declined|refused|resolved|goals|tried|failed|ask.{0,30} about"
        r"|(?:prior|previous|past|former|admission) med(?:s|ications?|icines?)"
    )


_STILL_ABOUT = {
    Topic.FAMILY: any_of(rf"{KIN.pattern}|family|died|deceased"),
    Topic.WARNING: any_of(r"if|911|999|emergency|urgent\w*|immediately"),
    Topic.ALLERGY: any_of(r"allerg\w+|reactions?|rash|hives|anaphyla\w+|swelling"),
    Topic.STOP: any_of(r"stopped|discontinued|held|caused"),
}


def topic_of(heading: str) -> Topic | None:
    found = next((topic for topic in Topic if topic.value.search(heading)), None)
    # "Allergy Clinic Note" lists no allergies.
    return None if found is Topic.ALLERGY and DOCUMENT.search(heading) else found


def is_about(sentence: str, topic: Topic) -> bool:
    return topic in _STILL_ABOUT and bool(_STILL_ABOUT[topic].search(sentence))
