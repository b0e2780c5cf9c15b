"""The words of prerequisites, in English and Chinese: a pattern for each terminal."""

import re

NUMBERS = {
    "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "any": 1, "either": 1,
    "一": 1, "二": 2, "两": 2, "兩": 2, "三": 3, "四": 4, "五": 5, "六": 6,
}  # fmt: skip
_EDGE = r"(?:(?<![A-Za-z0-9])|(?![A-Za-z0-9]))"  # not inside a Latin word


def _either(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


def _words(*patterns: str) -> re.Pattern[str]:
    return re.compile(_either(*patterns) + _EDGE, re.IGNORECASE)


_COUNT = r"(?:one|two|three|four|five|six|\d)"
_HAN_COUNT = r"[一二两兩三四五六\d]"
_QUOTE = "[\"'“”‘’「」]?"
_LETTER = r"(?-i:HD|CR|[A-DP])(?:[+−–-]| minus| plus)?(?![A-Za-z0-9])"
_MARK = rf"{_QUOTE}(?:{_LETTER}|\d{{1,3}}(?:\.\d+)?%?){_QUOTE}"
_HAN_MARK = rf" ?(?:{_MARK}|[优優]秀?|良好?|中等?) ?(?:分|等|[级級])?"
_HAN_GRADE = r"[均皆都]?(?:且?成[绩績])?[均皆都]?[须須需]?"
_OR_BETTER = r"(?: \(?\d\.\d\)?)?,? (?:or|and) (?:better|higher|above|greater)"
_GRADE_OF = (
    r"(?:(?:minimum|min\.?|final|letter) )*(?:grades?|marks?)(?: of|:)?(?: at least)?(?: an?)?"
)
_LEAST = _either(
    rf"(?:an? )?{_GRADE_OF} {_MARK}(?:{_OR_BETTER})?",
    rf"(?:an? )?{_MARK}(?: grade)?{_OR_BETTER}(?: grades?)?",
    rf"(?:at least|(?:a )?min(?:imum|\.)?(?: of)?)(?: an?)? {_MARK}(?: grade)?",
    rf"an? {_QUOTE}{_LETTER}{_QUOTE}(?: grade)?",
)
_EACH = r"(?:each|both|all)(?: courses?| prerequisites?)?"
_NOT_LOWER = rf"(?: ?[;,] {_MARK} not accepted| \({_MARK} not accepted\))?"
_TOGETHER = r"(?:(?:con)?current(?:ly)? (?:enroll?ment|registration|enrolled)|co-?registration)"
_COREQUISITE = r"co-?req(?:uisite)?(?:s|\(s\))?"
_PREREQUISITE = r"pre-?req(?:uisite)?(?:s|\(s\))?"
_RECOMMENDED = r"(?:(?:strongly|highly) )?(?:recommended|suggested|advised|preferred|helpful)"
_STUDENTS = r"(?:students|those|anyone)"
_TAKEN = r"(?:taken|passed|completed|(?:received |earned )?credit (?:in|for))"
_HAN_TAKE = r"(?:修[读讀习習过過完毕畢]?|[选選]修|通[过過]|完成)"
_CREDITS = r"(?:credit hours?|credits?|units?|ects|[个個]?[学學]分)"
_LEVEL = (
    r"(?:freshman|sophomore|junior|senior|(?:under|post)?graduate|(?:upper|lower)[ -]division"
    r"|post-?baccalaureate|(?:first|second|third|fourth|final)[ -]year)"
)
_GRANTOR = (
    r"(?:the )?(?:(?:graduate|department|program|thesis|course|faculty) )?"
    r"(?:instructor|professor|advis[eo]r|department|chair|director|coordinator|dean|supervisor)"
    r"(?:['’]s)?"
)
_LEAVE = r"(?:consent|permission|approval)"
_AND_OR = r"(?:,? (?:and|or|&) |, | ?/ ?)"
_NAME = r"(?-i:[A-Z][A-Za-z/:-]*)(?: (?-i:[A-Z][A-Za-z/:-]*))*"
_LEAVE_FOLLOWS = rf",? (?:or|and) (?:by |with )?(?:{_LEAVE}|{_GRANTOR})"

_WILDCARD = r"[A-Za-z]{2,8}[ -]?(?:\d{0,3}(?:[Xx]{2,4}|[?*]{2,4}|[%*])|\d{2,3}(?-i:[x?]))"

TERMINALS = {
    "STOP": re.compile(r"(?:[.。](?!\d)|\n)[\s.]*"),
    "SEMICOLON": re.compile(";"),
    "COMMA": re.compile(","),
    "PAUSE": re.compile("、"),
    "SLASH": re.compile("/"),
    "AND": _words(r"and|plus|as well as|including|&&?|\+|[并並]且?|以及|[且和及与與]"),
    "OR": _words(r"and ?/ ?or|or|\|\|?|或者?是?"),
    "_OPEN": re.compile(r"[(\[{【]"),
    "_CLOSE": re.compile(r"[)\]}】]"),
    "REQUIRES": _words(
        rf"(?:{_PREREQUISITE}|required) ?:",
        r"(?:先修|先行|前置|[预預]修|[擋挡]修)(?:[课課]程?|科目|要求)? ?:",
    ),
    "ALONGSIDE": _words(
        rf"(?:(?:pre-?|{_PREREQUISITE}) ?(?:/|or) ?)?{_COREQUISITE} ?:",
        r"(?:同修|[并並併]修|共修)(?:[课課]程?|科目)? ?:",
    ),
    "EXCLUDES": _words(
        r"(?:anti-?req(?:uisite)?s?|exclusions?|excludes|preclusions?|incompatible(?: with)?) ?:",
        r"(?:互斥|排斥)(?:[课課]程?|科目)? ?:",
    ),
    "ADVISES": _words(
        rf"{_RECOMMENDED}(?: preparation| background| {_PREREQUISITE})? ?:",
        r"(?:建[议議]|推[荐薦])(?:先修)?(?:[课課]程?|科目)? ?:",
    ),
    "CLOSED_TO": _words(
        rf"(?:not (?:open|available)|closed) to {_STUDENTS} "
        rf"(?:with credit (?:in|for)|who ha(?:ve|s)(?: already)? {_TAKEN})",
        r"(?:may not|cannot|can't) be taken (?:for credit )?(?:after|with|in addition to)",
        rf"no credit (?:if|for {_STUDENTS} who have) {_TAKEN}",
        r"(?:anti-?req(?:uisite)?s?|incompatible with|excludes)",
    ),
    "CLOSED_AFTER": _words(
        rf"的?(?:者|[学學]生|同[学學]),?(?:不得|不可|不能)再?{_HAN_TAKE}(?:本[课課]程?|此[课課])?"
    ),
    "NOT": _words(rf"(?:but )?not|未曾?{_HAN_TAKE}[过過]?"),
    "ADVICE_BEFORE": _words(rf"(?:建[议議]|推[荐薦])先?{_HAN_TAKE}?"),
    "ADVICE_AFTER": _words(
        rf"(?:(?:is|are) )?{_RECOMMENDED}(?:,? but not required)?", r"建[议議]|推[荐薦]"
    ),
    "REQUIRED": _words(r"(?:(?:is|are) )?required"),
    "COUNT_BEFORE": _words(
        rf"(?:at least |any )?{_COUNT}(?: or more)?(?: courses?| subjects?)? (?:of|from|among)"
        r"(?: the following(?: courses)?| these)? ?:?",
        r"any of(?: the following)? ?:?|either(?: of)?",
        rf"(?:at least |any )?(?:{_COUNT}|any)(?= {_WILDCARD})",
        rf"(?:以下|下列)?(?:[课課]程|科目)?中?(?:任[选選意]?|至少[选選修]?)"
        rf"{_HAN_COUNT}[门門科]? ?:",
    ),
    "COUNT_AFTER": _words(
        rf"(?:之?中|其中)?的?(?:任[选選意修]?|至少[选選修]?|[择擇选選])其?中?{_HAN_COUNT}"
        r"[门門科]?(?:[课課]程?)?(?:即可)?",
        rf"{_HAN_COUNT}[选選择擇]{_HAN_COUNT}|(?:其中)?之一|其中{_HAN_COUNT}[门門科]",
    ),
    "GRADE_BEFORE": _words(rf"(?:with )?{_LEAST} (?:in|for)(?: {_EACH}(?: of)?)?"),
    "GRADE_AFTER": _words(
        rf"(?:{_EACH} )?(?:(?:completed|passed) )?(?:with )?{_LEAST}(?: (?:in|for) {_EACH})?"
        + _NOT_LOWER,
        rf"(?:{_EACH} )?with {_QUOTE}{_LETTER}{_QUOTE}",
        rf"(?:>=|≥){_HAN_MARK}",
        r"(?<=\()(?:(?-i:[A-D])[+−–-]|\d\d%)(?=\))",
        rf"{_HAN_GRADE}(?:不低[于於]|至少|[达達]到?|>=|≥){_HAN_MARK}(?:[及或]?以上)?",
        rf"{_HAN_GRADE}在?{_HAN_MARK}(?:\(含\)|[及或])?以上",
    ),
    "CONCURRENT_BEFORE": _words(
        rf"(?:(?:credit|completion|prior)(?: in| of| for)?,? or )?{_TOGETHER}(?: in| with| of),?",
        rf"{_TOGETHER}(?: in)?,? or (?:prior |previous )?(?:completion of|credit in),?",
        rf"(?:pre-? ?(?:/|or) ?)?{_COREQUISITE}",
        rf"(?:先修或|已修或)?[须須需]?同[时時]{_HAN_TAKE}",
    ),
    "CONCURRENT_AFTER": _words(
        rf"(?:{_EACH} |either |which )?(?:(?:may|can|must) be (?:taken )?|taken )?"
        r"concurrent(?:ly)?",
        rf"(?:or )?{_TOGETHER}(?: (?:is )?(?:allowed|permitted|acceptable))?",
        rf"(?:as a )?{_COREQUISITE}",
        rf"[均皆都]?可以?(?:同[时時]{_HAN_TAKE}|同修|[并並併]修)",
    ),
    "EQUIVALENT": _words(
        r"or (?:an |its |the |their )?equivalents?(?: courses?| experience| preparation)?",
        r"或(?:同等|相[当當]|等同)(?:[课課]程|[学學]力|程度|水平)",
    ),
    "SCOPE": _words(
        r"\((?:for )?students (?:admitted|entering|enrolled) (?:from|since|before|after) \d{4}\)",
        rf"for (?:all )?(?:{_NAME} |non-)?(?:majors?(?:/minors)?|minors|students)(?: only)?",
        r"\(\d{4}[级級]及?(?:起|以[后後前])?(?:[学學]生)?(?:适用|適用)?\)",
    ),
    "CREDITS": _words(
        r"(?:at least |(?:a )?minimum(?: of)? |至少|已?修[满滿]|累[计計])*"
        rf"\d+(?:\.\d+)? ?{_CREDITS}(?: completed| earned| or more|及?以上)?"
    ),
    "_FROM": _words("(?:from|of|in)(?: the following)?:?"),
    "NOTHING": _words(
        rf"none|nil|n/a|no {_PREREQUISITE}|[-–—]+|[无無](?:先修(?:[课課]程|科目|要求))?"
    ),
    "PERMISSION": _words(
        rf"(?:by |with )?(?:the )?(?:prior |written )?{_LEAVE} (?:of|from|by) {_GRANTOR}"
        rf"(?:{_AND_OR}{_GRANTOR}(?! [a-z]))*",
        rf"(?:by |with )?{_GRANTOR}(?:{_AND_OR}{_GRANTOR})* {_LEAVE}",
    ),
    "CONDITION": _words(
        rf"{_LEVEL}(?:{_AND_OR}{_LEVEL})*(?: level)? (?:standing|status|level)"
        r"(?: or (?:above|higher))?",
        r"(?:an? )?(?:(?:minimum|overall|cumulative) )*(?:gpa(?: of)?(?: at least)? \d\.\d+"
        rf"|\d\.\d+ gpa)(?:{_OR_BETTER})?",
        rf"{_NAME} \((?-i:[A-Z]{{2,5}})\)",  # a named requirement, such as Writing (GER)
    ),
    # Who may enrol. Its lists of programmes have their own "and" and "or".
    "RESTRICTION": _words(
        r"(?:allowed (?:declared )?(?:majors?|minors?)|declared majors? in|open (?:only )?to"
        r"|restricted to|limited to|must be (?:a declared|majoring in)|must apply to"
        rf"|not (?:open|available) to)"
        rf"(?:(?!{_LEAVE_FOLLOWS})[^.;\n\d])+(?=$|[.;\n]|{_LEAVE_FOLLOWS})",
        rf"{_NAME}(?:{_AND_OR}{_NAME})* (?:majors?|minors?|students)"
        r"(?:(?: or | and |/)minors?)?(?: only)?",
        r"[仅僅只]?限[^,;。\n\d]{1,20}?(?:[学學]生|[专專][业業]|系|年[级級])(?:[学學]生)?(?:[选選]修|修[读讀习習])?",
    ),
}

# Words that add nothing before or after a course.
LEAD_IN = _words(
    r"(?:students )?must (?:first )?have (?:completed|passed|taken)|requires|both|all of:?",
    r"(?:(?:successful|satisfactory|prior) )?completion of|(?:a )?pass in|credit (?:in|for)",
    rf"completed|passed|{_PREREQUISITE}",
    rf"(?:必?[须須]|需要?|[应應])?(?:先|已[经經]?|曾)?{_HAN_TAKE}[过過]?(?![满滿])",
)
FILLER = _words(r"(?:成[绩績])?[均皆都]?[须須需]?(?:及格|合格)", r"''|•|[\"“”《》「」]")
CODE = re.compile(
    _either(
        r"(?!AND |OR |GPA )[A-Z]{2,6}\d? \d{1,5}(?!\.\d)[A-Z]{0,4}",
        r"[A-Za-z]{2,8}[-_]?\d{2,}[A-Za-z]{0,3}|[A-Z]{2,6}\d[A-Z]?|[A-Z]\d{2,}[A-Z]?",
        r"(?:\d{1,2}[A-Z]?|[A-Z]{2,4})\.[A-Z]{0,2}\d{2,4}[A-Z]?|\d{5,}",
    )
    + _EDGE
)
WILDCARD = re.compile(rf"({_WILDCARD})(?: courses?| subjects?)?{_EDGE}")
BARE_NUMBER = re.compile(r"\d{1,5}[A-Za-z]{0,2}" + _EDGE)
WORD = re.compile(r"[A-Za-z0-9]+(?:[-'’/][A-Za-z]+|\.\d+|[+%])*|[^\W\d_]|-")
_NOUN = (
    r"(?:standing|status|majors?|minors?|admission|admitted|acceptance|candidacy|degree|audition"
    r"|interview|portfolio|placement|exam(?:ination)?s?|test|gpa|experience|knowledge|background"
    r"|proficiency|fluency|familiarity|ability|maturity|subjects?|courses?|coursework|workshop"
    r"|core|sample|application|equivalent|requirements?|certificat\w+|credential|skills?|review"
    r"|competenc[ey]|scores?|proposal|program(?:me)?|(?-i:Area [A-Z]\d?)"
    r"|(?:units|credits|semesters?|years?|hours)(?= (?:of|in) ))"
)
_PREPOSITION = r"(?:of|in|on|to|into|for|from|with|by|towards?|at)"
_THEN = rf"(?:$| only$| {_PREPOSITION} )"
# Any other run of words is a condition only if it is a noun phrase for something that records do
# not show, as "a portfolio" is and "a portfolio counts as well" is not...
PERMISSION_PHRASE = re.compile(
    rf"\b{_LEAVE}{_THEN}|(?:同意|[许許]可|批准|核准|核可)$", re.IGNORECASE
)
CONDITION_PHRASE = re.compile(
    rf"\b{_NOUN}{_THEN}|(?:年[级級]|大[一二三四]|研究生|[面口笔筆][试試]|[测測][试試验驗]|[经經][验驗]"
    r"|基[础礎]知[识識]|能力)(?:[(含)及或]*以上)?(?:[学學]生)?$",
    re.IGNORECASE,
)
# ...and has no word that could change what the rest of the text means.
HEDGE = re.compile(
    r"\b(?:waive\w*|exempt\w*|unless|except\w*|if|when|otherwise|instead|lieu|substitut\w*|replac\w*"
    r"|alternativ\w*|may|can|could|should|not|no|non|none|without|but|optional|recommend\w*|suggest\w*"
    r"|prefer\w*|encouraged|desirable|helpful|useful|suffic\w*|accepted|satisf[yi]\w*|need\w*|is|are"
    rf"|others|other (?:majors|students)|(?:students|majors) (?:with|by)|\w+ (?:with|by) .*{_LEAVE}"
    r"|students \w+|counts?|overrides?|as|than|covers?|meets?|will|would|equals?|qualif(?:y|ies)"
    r"|for (?:\S+ ){0,3}(?:majors|students)|who|also|concurrent\w*|co-?req\w*|appl(?:y|ies))\b"
    r"|[免除若如不无無未非但者]|否[则則]|替代|代替|抵|建[议議]|推[荐薦]|(?<![许許核])可",
    re.IGNORECASE,
)
# After "background in physics", "and mathematics" goes on with the same condition.
OPEN_ENDED = re.compile(r"\b(?:in|of|on|to|into|with)\b", re.IGNORECASE)
FOR_EACH = re.compile(
    r"\b(?:each|both|all|either|grades|marks|equivalents)\b|[均皆都]|^,", re.IGNORECASE
)
GRADE = re.compile(rf"(?<![A-Za-z]){_LETTER}|\d+(?:\.\d+)?%?|[优優]秀?|良好?|中等?")
KNOW_HOW = ("experience", "knowledge", "skills", "background")
PLAIN_PASS = ("P", "CR")
COUNT = re.compile(rf"\b(?:{_COUNT}|any|either)\b|{_HAN_COUNT}", re.IGNORECASE)
