"""Reads weekly schedules such as `Mon 10:00-12:00; Wed 10:00-12:00`. Free of heavy imports."""

import re
import unicodedata

Meetings = tuple[tuple[int, int], ...]  # start and end, in minutes from Monday 00:00

DAY = 24 * 60
NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
LETTERS = {"m": 0, "t": 1, "w": 2, "r": 3, "h": 3, "f": 4, "s": 5, "u": 6}
DAYS = {name[:n]: day for day, name in enumerate(NAMES) for n in range(2, 10)} | LETTERS
DAYS |= {"weds": 2} | {f"{name}s": day for day, name in enumerate(NAMES)}
CHINESE_DAYS = dict(zip("一二三四五六日天", (0, 1, 2, 3, 4, 5, 6, 6), strict=True))
RUN_OF_DAYS = re.compile(r"mo|tu|we|th|fr|sa|su|[mtwrhfsu]")
_TIME = r"(\d{1,2})(?:[:.h]?(\d\d))?(?::\d\d)?\s*(?:([ap])\.?m?\.?(?![a-z]))?"
_TO = r"\s*(?:[-–—−~至到]+|to)\s*"
PART = re.compile(
    rf"(?P<time>(?<![\d-]){_TIME}{_TO}{_TIME}(?![\d周週])(?P<periods>\s*[节節])?)"
    r"|(?:周|週|星期|礼拜|禮拜)(?P<chinese>[一二三四五六日天、]+)"
    r"|(?P<word>[a-z]+)|(?P<dash>[-–—~至到])"
)
# Places, weeks and dates, which could pass for days or times.
ASIDE = re.compile(r"\b(?:room|rm|hall|building|weeks?|wks?)\b\.?\s*[\w-]+|\d{4}-\d\d-\d\d")
EARLIEST_MORNING = 7 * 60  # "1:30-2:45" is in the afternoon


def parse_schedule(text: str) -> Meetings:
    """Nothing where no day and time can be read, as in "TBA"."""
    runs = _runs(ASIDE.sub(" ", unicodedata.normalize("NFKC", text).casefold()))
    meetings = {
        (day * DAY + start, day * DAY + end)
        for days, times in runs
        for day in days
        for start, end in times
    }
    return tuple(sorted(meetings))


def _runs(text: str) -> list[tuple[list[int], list[tuple[int, int]]]]:
    """Days with their times, whichever of the two is written first."""
    runs: list[tuple[list[int], list[tuple[int, int]]]] = [([], [])]
    days_first, through = None, False
    for part in PART.finditer(text):
        days = _days(part)
        if days or part["time"]:
            days_first = bool(days) if days_first is None else days_first
            if bool(days) == days_first and all(runs[-1]):
                runs.append(([], []))
        listed, times = runs[-1]
        if part["time"]:
            times.append(_span(part))
        elif days and through and listed:
            listed.extend(range(listed[-1] + 1, days[0]))
        listed.extend(days)
        through = bool(part["dash"]) or part["word"] == "to"
    return runs


def _days(part: re.Match[str]) -> list[int]:
    if part["chinese"]:
        return [CHINESE_DAYS[day] for day in part["chinese"] if day in CHINESE_DAYS]
    word = part["word"] or ""
    if word in DAYS:
        return [DAYS[word]]
    letters = RUN_OF_DAYS.findall(word)
    days = [DAYS[each] for each in letters]
    return days if "".join(letters) == word and days == sorted(set(days)) else []


def _span(part: re.Match[str]) -> tuple[int, int]:
    hour, minute, half, end_hour, end_minute, end_half = part.groups()[1:7]
    if part["periods"]:  # numbered periods include the last
        return int(hour) * 60, (int(end_hour) + 1) * 60
    start, end = _minutes(hour, minute, half), _minutes(end_hour, end_minute, end_half)
    too_long = end_half == "p" and start + DAY // 2 < end
    too_early = not end_half and start < EARLIEST_MORNING and hour[0] != "0"
    if not half and (too_long or too_early):
        start += DAY // 2
    while end <= start:
        end += DAY // 2
    return start, end


def _minutes(hour: str, minute: str | None, half: str | None) -> int:
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    return hours * 60 + int(minute or 0)
