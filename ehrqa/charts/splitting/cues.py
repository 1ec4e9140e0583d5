"""The vocabulary that headings are recognised by, and that shows where one has ended."""

import re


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
