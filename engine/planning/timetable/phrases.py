"""What each phrase of the grammar in `grammar.lark` means. A doubtful one raises ValueError."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from itertools import pairwise

from engine.planning.timetable.meetings import MOST_WEEKS, NO_YEAR

NOON, MIDNIGHT = 12 * 60, 24 * 60
EARLIEST_MORNING = 7 * 60  # "1:30-2:45" is in the afternoon
LATEST_EVENING = 11 * 60
EARLIEST_BARE_HOUR = 8  # "Mon 3-4" may as well be periods
LONGEST_CLASS = 14 * 60
MOST_PERIODS, MOST_BARE_PERIODS = 20, 14
LONGEST_TERM = 300  # days

DAY_NAMES = (
    "mondays montags", "tuesdays dienstags", "wednesdays weds mittwochs", "thursdays donnerstags",
    "fridays freitags", "saturdays samstags", "sundays sonntags",
)  # fmt: skip
NAMED_DAYS = {
    name[:length]: [day]
    for day, names in enumerate(DAY_NAMES)
    for name in names.split()
    for length in range(2, len(name) + 1)
} | {"daily": [0, 1, 2, 3, 4], "weekdays": [0, 1, 2, 3, 4]}
HAN_NUMBERS = "一二三四五六七八九十"
HAN_DAYS = dict(zip("一二三四五六日天1234567", (*range(7), 6, *range(7)), strict=True))
# Sunday, then Monday to Sunday. "Su" is Sunday, and "SU" after other days is the weekend.
DAY_LETTERS = re.compile(
    r"(su|u)?(mo?)?(t(?!h)u?)?(we?)?(th|r|h|t)?(fr?)?(s(?!(?-i:u))a?)?(su|u)?", re.IGNORECASE
)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
TO = re.compile(r"\s*(?:-+|(?<!oc)to|至|到)\s*", re.IGNORECASE)
SLASHED_DATE = re.compile(r"(?<![\d/])(\d\d?)/(\d\d?)(?!\d)")


def days(text: str) -> list[int]:
    if named := NAMED_DAYS.get(text.lower()) or [HAN_DAYS[c] for c in text if c in HAN_DAYS]:
        return named
    if not (letters := DAY_LETTERS.fullmatch(text)):
        raise ValueError(text)
    return [(place - 1) % 7 for place, given in enumerate(letters.groups()) if given]


def clock(text: str) -> tuple[int, int] | None:
    """None for what systems write where there is no time yet, such as 00:00-00:00."""
    first, last = TO.split(text.lower())
    (start, start_is_sure), (end, end_is_sure) = _time(first), _time(last)
    if start == end or (start == 0 and end in (1, MIDNIGHT - 1, MIDNIGHT)):
        return None
    is_bare = not (start_is_sure or end_is_sure)
    if is_bare and 0 <= start - EARLIEST_MORNING < 60 and start < end < LATEST_EVENING:
        raise ValueError(text)  # as likely an evening class as an early one
    if not start_is_sure:
        by_the_end = start + NOON < end and (re.search("p|midnight", last) or not end_is_sure)
        too_early = start < EARLIEST_MORNING and (not end_is_sure or start + NOON < end)
        start += NOON if too_early or (by_the_end and end_is_sure) else 0
    if end <= start and (not end_is_sure or end == 0):
        end = end + NOON if end else MIDNIGHT
    if not 0 < end - start <= LONGEST_CLASS or end > MIDNIGHT:
        raise ValueError(text)
    return start, end


def _time(text: str) -> tuple[int, bool]:
    """Minutes from midnight, and whether the text shows which half of the day it means."""
    if not (digits := re.search(r"(\d\d?)(?:[:.h点點时時]?(\d\d))?(?!\d)", text)):
        return (NOON if "noon" in text else MIDNIGHT), True
    hour, minute = int(digits[1]), int(digits[2] or 30 * ("半" in text))
    if hour > 24 or minute > 59:
        raise ValueError(text)
    if re.search("p|下午|晚上|noon", text) or ("中午" in text and hour < 3):
        return hour % 12 * 60 + NOON + minute, True
    if "a" in text and hour <= 12:
        return hour % 12 * 60 + minute, True
    is_sure = hour > 12 or digits[1].startswith("0") or bool(re.search("上|中", text))
    return hour * 60 + minute, is_sure


def are_hours(text: str, day: str) -> bool:
    """Whether bare numbers after this day are hours, as in "Mo 10-12", or periods."""
    if day.isascii() and day[0].isalpha() and (span := re.fullmatch(r"(\d+)\s*-\s*\d+", text)):
        if int(span[1]) < EARLIEST_BARE_HOUR:
            raise ValueError(text)
        return True
    if day.isascii() and day[0].isalpha() and "," not in text:
        raise ValueError(text)  # an hour with no end, or a period
    return False


def periods(text: str) -> tuple[str, ...]:
    if re.search("下午|晚上", text) and re.search(r"(?<!\d)0?[1-4](?!\d)", text):
        raise ValueError(text)  # counted from the morning, or afresh?
    most = MOST_PERIODS if re.search("[节節p]", text, re.IGNORECASE) else MOST_BARE_PERIODS
    listed = re.sub(r"(?i:periods?)|[上下中]午|[早晚]上|[第节節\s]", "", text)
    listed = re.sub(f"[{HAN_NUMBERS}]+", lambda han: _han_number(han[0]), listed)
    if listed == "12" and "第" not in text and "eriod" not in text:
        raise ValueError(text)  # the twelfth, or the first two?
    found: list[str] = []
    for item in re.split("[,、.]", listed):
        ends = [_run(each) for each in TO.split(item)]
        found += _between(ends[0], ends[1]) if len(ends) == 2 else [p for e in ends for p in e]
    numbers = [int(period) for period in found if period.isdecimal()]
    if any(a >= b for a, b in pairwise(numbers)) or max(numbers, default=0) > most:
        raise ValueError(text)
    return tuple(found)


def _han_number(text: str) -> str:
    if text.startswith("十") and len(text) == 2:
        return str(11 + HAN_NUMBERS.index(text[1]))
    return ",".join(str(1 + HAN_NUMBERS.index(each)) for each in text)


def _run(text: str) -> list[str]:
    """One period, or several with nothing between them: 34, 0304, 8910, 9AB."""
    if text.isdecimal() and len(text) <= 2 and int(text) <= MOST_PERIODS:
        return [str(int(text))]
    if re.fullmatch(r"(0\d|1[0-4]){2,}", text):
        return [str(int(pair)) for pair in re.findall("..", text)]
    return re.findall(r"(?<=9)10|(?<=10)11|(?<=11)12|.", text.upper())


def _between(first: list[str], last: list[str]) -> list[str]:
    (start,), (end,) = first, last
    if start.isdecimal() and end.isdecimal() and int(start) <= int(end):
        return [str(period) for period in range(int(start), int(end) + 1)]
    if "A" <= start <= end <= "E":
        return [chr(period) for period in range(ord(start), ord(end) + 1)]
    raise ValueError(start)  # what lies between 8 and B differs by university


def coded(text: str) -> list[tuple[int, tuple[str, ...]]]:
    """The days and periods of "M3M4W2"."""
    by_day: dict[int, str] = {}
    for letter, run in re.findall(r"([A-Z])([^A-Z, ]+)", text.partition("-")[0]):
        by_day[days(letter)[0]] = by_day.get(days(letter)[0], "") + run
    return [(day, periods("第" + ",".join(run.upper()))) for day, run in by_day.items()]


def week_numbers(text: str) -> set[int]:
    found: set[int] = set()
    for item in re.split(r"[,、&]|and", text):
        ends = [int(number) for number in re.findall(r"\d+", item)]
        if not ends or len(ends) > 2 or not 0 <= ends[0] <= ends[-1] <= MOST_WEEKS:
            raise ValueError(text)
        found.update(range(ends[0], ends[-1] + 1))
    return of_parity(found, text)


def of_parity(weeks: Iterable[int], text: str) -> set[int]:
    odd, even = (re.search(words, text.lower()) for words in ("odd|[单單]", "even|[双雙]"))
    if kept := {week for week in weeks if not (even if week % 2 else odd)}:
        return kept
    raise ValueError(text)


def month_comes_first(texts: Iterable[str]) -> bool | None:
    """What a timetable's dates show of their order, as 01/25 does. None if nothing, or both."""
    pairs = {(int(a), int(b)) for text in texts for a, b in SLASHED_DATE.findall(text)}
    shown = {b > 12 for a, b in pairs if (a > 12) != (b > 12)}
    return shown.pop() if len(shown) == 1 else None


def dates(text: str, month_first: bool | None) -> tuple[date, date] | None:
    """None where day and month could be either way round."""
    ends = re.findall(r"\d{4}-\d\d?-\d\d?|[^-]+", TO.sub("-", text.lower()))
    readings = set()
    for order in (True, False) if month_first is None else (month_first,):
        with suppress(ValueError):
            readings.add(_span(_date(ends[0], order), _date(ends[-1], order)))
    if not readings:
        raise ValueError(text)
    return readings.pop() if len(readings) == 1 else None


def _span(first: date, last: date) -> tuple[date, date]:
    if first.year == NO_YEAR != last.year:
        first = first.replace(year=last.year - (first.month > last.month))
    elif last.year == NO_YEAR:
        last = last.replace(year=first.year + (first.month > last.month))
    if not 0 <= (last - first).days <= LONGEST_TERM:
        raise ValueError(first)
    return first, last


def _date(text: str, month_first: bool) -> date:
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    if name := re.search("[a-z]{3}", text):
        day, *year = numbers
        month = MONTHS.index(name[0]) + 1
    elif numbers[0] > 999 or "月" in text:
        *year, month, day = numbers
    elif month_first and "." not in text:
        month, day, *year = numbers
    else:
        day, month, *year = numbers
    return date(year[0] % 2000 + 2000 if year else NO_YEAR, month, day)
