"""Words that say what kind of statement a sentence is. For lower-case text, spelled out."""

import re


def words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


STOP = words(
    r"stop(?:s|ped)?|discontinu\w{1,6}|hold|held|withh[eo]ld|quit|paused?|no longer|no more"
    r"|(?:taken?|took|come|came|stay|remains?|tapered|taper|wean|weaned|now|is) off|^off"
    r"|(?:do not|don't|never|not to) (?:take|use|resume|restart)|not taking|cancell?ed|replaces"
    r"|instead of|in place of|avoid"
)
CHANGE = words(
    r"(?:in|de)creas\w{1,3}|reduc\w{1,4}|lower(?:ed)?(?! (?:back|leg|lobe|limb|extrem\w+))"
    r"|raised?|cut|halved?|doubled?|chang(?:e|ed|es|ing)|switch(?:ed|ing)?|titrated?|taper\w{0,3}"
    r"|(?:up|down|back|go|move|moved|advanced?) to|now|new dose|adjust(?:ed)?|(?:re)?start(?:ed)?"
    r"|begin|initiated?|resum(?:e|ed)|add(?:ed)?|instead|rechallenge|retry"
)
COPIED = words(
    r"(?:med|meds|medications|medicines|drugs|prescriptions)(?=[^:.;]{0,40}:)"
    r"|(?:medications?|prescription|problem) list|current \w* ?medications?|cop(?:y|ied)|carried"
    r"|imported"
    r"|auto-?\w+|(?:un)?reconciled|on file|per (?:the )?(?:chart|referral|intake|records?)"
)
SETTLED = words(
    r"final|cleared|resolved|healed|completed?|finished|confirm(?:s|ed)|negative|positive|benign"
    r"|normal|show(?:s|ed)|consistent with|diagnostic|impression|may(?! (?:need|be|require))|ok"
)
AWAITED = words(
    r"pending|await\w{0,3}|prelim\w{0,5}|ordered|order|sent|drawn|obtain(?:ed)?|collected"
    r"|scheduled?|requested|referr(?:al|ed)|refer|to follow|in process|not yet|rule out|due"
    r"|added on|deferred|to pathology|to be (?:read|done|rebooked)|kit|mailed|not (?:performed"
    r"|done)"
)
TEST = words(
    r"tests?|testing|levels?|panel|labs?|serology|cultures?|swabs?|samples?|specimens?"
    r"|biops(?:y|ies)|pathology|scans?|ultrasound|x-rays?|mri|ct|echocardiogram|study|monitor"
    r"|screen(?:ing)?|\w+(?:gram|graphy|scopy)|blood work|imaging|photos|titers?|pcr|antibod(?:y"
    r"|ies)"
)
FINDING = words(
    r"negative|positive|normal|abnormal|benign|clear|high|low|elevated|show(?:s|ed)|reveal(?:s|ed)"
    r"|grew|growth|no|not detected|consistent with|confirm(?:s|ed)|unremarkable|stable|intact"
    r"|(?<![\w.])\d[\d.,]*(?![\d.,]* ?(?:days?|weeks?|months?|years?|hours?|times)|-day)"
)
TENTATIVE = words(
    r"will|would|might|may (?:need|be|require)|consider\w{0,3}|possibl[ey]|probabl[ey]|likely"
    r"|expect\w{0,2}|anticipat\w{1,3}|suspect\w{0,2}|if|discussed"
)
TAKES_BACK = words(
    r"addend\w+|amend\w+|correct(?:ed|ion)?|revis\w+|errat\w+|(?:in )?error|erroneous\w*|wrong"
    r"|mistake\w*|mis(?:label|fil|read|ident)\w*|disregard|ignore|retract\w*|rescind\w*|void\w*"
    r"|withdraw\w*|supersed\w+|spurious|contamina\w+|hemoly[sz]ed|false|over-?read"
    r"|re-?read|re-?review"
    r"|(?:up|down)grad\w+|cancel\w*|postpon\w+|resched\w+|moved|pushed|rebook\w*|defer\w*"
    r"|instead|no longer|after all|actually|should (?:read|be|have)|ruled out|final"
    r"|updated?|chang\w+|stop\w*|hold|held|discontinu\w+"
)
RELATIVE = words(
    r"family history|mother|father|sister|brother|aunt|uncle|grand(?:mother|father)|cousin"
    r"|maternal|paternal|son|daughter|wife|husband"
)
NARRATED = words(r"reports?|states?|presents?|denies|notes|describes|complains|year-old|history")
