"""Numbers in digits, English words or Chinese characters."""

_UNITS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
ENGLISH = {word: n for n, word in enumerate(_UNITS.split(), 1)}
ENGLISH |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)} | {"couple": 2}
CHINESE = {digit: n for n, digit in enumerate("一二三四五六七八九十", 1)} | {"两": 2}

DIGITS = r"(?<![a-z\d.])\d{1,4}(?:\.\d+)?(?!\d)"
SPELT = rf"\b(?:(?:{'|'.join(_TENS.split())})[- ])?(?:{'|'.join(ENGLISH)})\b"
IN_CHINESE = f"[{''.join(CHINESE)}]{{1,3}}"
NUMBER = f"(?:{DIGITS}|{SPELT}|{IN_CHINESE})"


def value_of(text: str) -> float:
    """Of a text that NUMBER matches."""
    if text[0].isdecimal():
        return float(text)
    if text.isascii():
        return sum(ENGLISH[word] for word in text.replace("-", " ").split())
    value = 0
    for digit in map(CHINESE.__getitem__, text):
        value = max(value, 1) * 10 if digit == 10 else value // 10 * 10 + digit
    return value
