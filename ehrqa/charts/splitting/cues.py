"""The marks and the words by which lists and headings are recognised."""

import re
from enum import Enum

BULLETS = "•·●○◦▪■□‣➢►▸→✓✔☐☑☒\uf0a7\uf0b7"  # The last two are Word's, in its symbol fonts.
BULLET = re.compile(
    rf"[{BULLETS}]|(?!> \d)[*+–—>-]+\s|[*-](?=[A-Za-z])|#+(?=\s?[A-Za-z])|\[[ xX]?\]\s"
    r"|o(?=\t| +[A-Z])"
)
NUMBER = re.compile(r"[#(]?(\d{1,2}|[a-z]|[iv]{2,4})[.)](?=\s|[A-Z][a-z])")
LETTER = re.compile(r"\(?(?:[A-H]|[IV]{1,4})[.)](?=\s+(?!Coli|Diff|Pylori)[A-Z])")
RULE = re.compile(r"[-=_*~─━═+|:][-=_*~─━═+|: \t]+[-=_*~─━═+|:]")
PAGE = re.compile(r"[-\[( ]{0,4}Page:? \d{1,4}(?: ?(?:of|/) ?\d{1,4})?[-\]) ]{0,4}", re.IGNORECASE)
FINISHED = re.compile(r"[.!?][\"')\]]?$")
_EMPHASIS = re.compile(r"\*\*(?!\])(?<!\[\*\*)|(?<!_)__(?=[^\W_])|(?<=[^\s_])__(?!_)")
_FRAMED = re.compile(
    r"(?:[*=~─━═<-]{2,40}|[*=\[]|__?) ?(?P<name>[^\W_][^*=\[\]]{0,150}?) ?"
    r"(?:[*=~─━═>-]{2,40}|[*=\]]|__?):?"
)
_SEEK = r"call|return(?! to (?:work|school|sport))|seek|contact|go to|come back|notify|get help"


def split_mark(line: str) -> tuple[str, str]:
    """A list item's kind of mark, the same for all of its list, and its text."""
    if found := NUMBER.match(line):
        kind = "1" if found[1].isdigit() else "a"
    elif found := LETTER.match(line):
        kind = "A"
    elif found := BULLET.match(line):
        kind = "[" if line[0] in "[☐☑☒" else line[0]
    else:
        return "", line
    return kind, line[found.end() :].strip()


def framed(line: str) -> str | None:
    """The words of "**Labs**", "=== LABS ===" or "[Labs]"."""
    found = _FRAMED.fullmatch(line)
    return found["name"] if found and not line.startswith("* ") else None


def undecorated(text: str) -> str:
    return " ".join(_EMPHASIS.sub("", framed(text) or text).split())


def any_of(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})(?!\w)", re.IGNORECASE)


KIN = any_of(
    r"(?:grand|step)?(?:mother|father|parent|son|daughter)s?|mom|mum|dad|sisters?|brothers?"
    r"|siblings?|aunts?|uncles?|cousins?|nieces?|nephews?|child(?:ren)?(?!-)|[mp]aternal|[mp]g[mf]"
    r"|grand[mp]a|relatives?"
)
DRUGS = any_of(r"meds?|medications?|medicines?|drugs?|prescriptions?")
DOSE = any_of(r"\d[\d.,]{0,9} ?(?:mg|mcg|g|ml|meq|units?)|tablets?|capsules?|daily")

# In a heading.
POINTS_ON = any_of(r"following|these|below|follows")
OPEN_END = any_of(
    r"(?:taking|using|doing|take|eat|avoid|stop|if|for|about|to|up|not|is|are|have|includes?)$"
)
CATEGORY = any_of(r"foods?|drinks?|drugs?|environmental|supplements?|activities|others?")
GROUP = any_of(
    rf"(?:{DRUGS.pattern}|foods|things|activities|symptoms|signs|tests|reasons|what|when)"
    rf" (?:not |never )?(?:to|that|which|you|we)|{DRUGS.pattern} (?:stopped|discontinued|held)"
)
TAKES_ORDERS = any_of(
    r"plan|a[/&]p|instructions?|recommendations?|recs|advice|follow.?up|care|diet|activity|steps"
    r"|(?:not|don['’]?ts?|never|to|do|should|may|can|must|please|you)$"
)
INVENTORY = any_of(rf"{DRUGS.pattern}|medical|surgical|p[ms]hx?|diagnos[ie]s|problems?")
NARRATIVE = any_of(r"hpi|hpc|present\w* (?:illness|complaint)|course|subjective|interval|narrative")
DOCUMENT = any_of(
    r"note|summary|report|letter|consult\w*|(?<! in )(?<! at )(?<! for )(?<!this )"
    r"(?:clinic|hospital|cent(?:er|re)|department|service|immunology|practice|health|visit)$"
)

VERDICT = any_of(
    r"no changes?|(?:un)?changed|new|not yet|(?:not )?allowed|(?:not )?(?:ok|okay|safe|fine) to \w+"
)

# In a line under a heading.
DETAIL = any_of(
    r"reasons?|reactions?|severity|known as|dose|sig|route|frequency|comments?|onset|age|why"
    r"|(?:generic|brand|last) \w+|status|indication|refills?|quantity"
)
NOTHING = any_of(r"none(?: \w+)?|nil|n/a|nkd?a|no known[\w ]*|non-?contributory|unremarkable")
VERB = any_of(r"is|are|was|were|ha[sd]|have|will|should|can|may|shows?|showed")
PERMITS = any_of(
    r"(?:is|are|was|were|be) (?:fine|safe|ok|okay|allowed|started|continued|resumed|unchanged)"
    r"|(?:can|may|ok to|safe to) (?:still )?(?:take|use|keep|continue|have)|instead\W*$"
)
APPOINTMENT = any_of(r"appointment|follow.?up|next visit")

# At the start of a line or sentence.
NEXT_STEP = any_of(r"continue|resume|restart|start|begin|follow.?up|f/u|rtc|return in")
ORDER = any_of(
    rf"{NEXT_STEP.pattern}|call|return|go|see|seek|contact|come|use|keep|check|recheck|repeat"
    r"|take(?! (?:\d+|one|two|half|a)\b)|please|schedule|refer|drink|eat|rest|apply|switch|change"
    r"|increase|decrease|reduce|add|monitor|order|obtain|bring|do not|stop|avoid|if|for|will"
    r"|ask|talk|tell|discuss"
)
SUBJECT = any_of(r"the|s?he|his|her|they|we|i|your?|it|this|these|there|patient|pt|mrs?|ms")
SIGN_OFF = any_of(
    r"(?:electronically )?signed|dictated|sincerely|(?:kind )?regards|thanks?|page|dr"
)
ELSEWHERE = any_of(
    r"(?:the )?(?:patient|pt)|we|i|your?|(?:s?he )?(?:denies|reports|presents|takes|lives|works"
    r"|smokes|drinks|quit|will|is (?:an? \d+|taking|on))|(?:never|former|current|non).?smoker"
    r"|currently|tobacco|alcohol use|bp|vitals|afebrile|exam|lungs|labs|seen|discussed|plan"
    r"|questions|(?:all )?other med\w+|everything else|otherwise|next (?:visit|appointment)"
)

_SECTIONS = any_of(
    r"history|hx|hpi|hpc|p[ms]hx?|fm?hx?|shx?|ros|systems|complaints?|cc|allerg(?:y|ies)|meds"
    r"|medications?|medicines|prescriptions|exam(?:ination)?|vitals|signs|labs|results|imaging"
    r"|studies|data|findings|impression|imp|assessment|plan|diagnos[ie]s|dx|problems?|course"
    r"|procedures?|recommendations?|recs|instructions|follow-?up|appointments?|disposition|diet"
    r"|activity|care|precautions|restrictions|subjective|objective|immuni[sz]ations|summary"
    r"|investigations|advice|steps|flags|effects|social|intolerances|education|referrals|orders"
    r"|stop|start|begin|continue|discontinued?|stopped|hold|held|avoid|resume|take|eat|call|help"
    r"|started|continued|restart|ceased|withheld|paused|keep|surgeries|maintenance|habits"
)
_FILLERS = any_of(
    r"of|and|the|to|on|at|for|your|these|this|following|past|medical|surgical|family|present(?:ing)?"
    r"|illness|review|chief|physical|vital|current|home|discharge|admission|outpatient|hospital"
    r"|active|new|final|list|wound|return|warning|red|side|next|follow|up|patient|drugs?|foods?"
    r"|things|activities|taking|using|do|not|what|when|us|doctor|seek|get|brief|lab|laboratory"
    r"|test|changes|pertinent|should|you|health"
)


def names_section(text: str) -> bool:
    """Whether it is made only of the words of usual headings, as "Foods to avoid" is."""
    if text.lower() in ("a/p", "a&p", "follow up", "family"):
        return True
    words = re.findall(r"[\w'’-]+", text[:100].split(" (")[0])
    usual = all(_SECTIONS.fullmatch(word) or _FILLERS.fullmatch(word) for word in words)
    return usual and len(text) < 100 and any(_SECTIONS.fullmatch(word) for word in words)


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
