"""Whether a course can be attended on given days and at given times. Free of heavy imports."""

from collections.abc import Iterable
from dataclasses import dataclass

from engine.planning.timetable.meetings import Meeting, Section


@dataclass(frozen=True)
class Hours:
    """Times are minutes from midnight. Given `days`, they are about those days alone."""

    days: tuple[int, ...] = ()  # it meets on any of these
    not_days: tuple[int, ...] = ()
    after: int | None = None  # starts no earlier
    before: int | None = None  # ends no later
    at: int | None = None  # is under way

    def allow(self, sections: Iterable[Section]) -> bool | None:
        """One section of each component must suit. None if that rests on an unknown time."""
        suited: dict[str, bool | None] = {}
        is_met: bool | None = not self.days and self.at is None
        for section in sections:
            suits = self.suit(section)
            suited[section.component] = _either(suited.get(section.component, False), suits)
            if suits is not False and not is_met:
                is_met = _either(is_met, self._meets(section))
        found = [is_met, *suited.values()] if suited else [None]
        return False if False in found else None if None in found else True

    def suit(self, section: Section) -> bool | None:
        """Nothing in it is ruled out."""
        is_known = section.state == "known"
        has_limits = self.after is not None or self.before is not None
        for meeting in section.meetings:
            if meeting.day in self.not_days:
                return False
            if has_limits and self.is_about(meeting):
                if meeting.clock is None:
                    is_known = False
                elif meeting.clock[0] < (self.after or 0) or (
                    self.before is not None and meeting.clock[1] > self.before
                ):
                    return False
        return True if is_known or not (has_limits or self.not_days) else None

    def is_about(self, meeting: Meeting) -> bool:
        return not self.days or meeting.day in self.days

    def _meets(self, section: Section) -> bool | None:
        is_known = section.state == "known"
        for meeting in filter(self.is_about, section.meetings):
            if self.at is None or (
                meeting.clock and meeting.clock[0] <= self.at < meeting.clock[1]
            ):
                return True
            is_known = is_known and meeting.clock is not None
        return False if is_known else None


def _either(one: bool | None, other: bool | None) -> bool | None:
    return one or other or (None if one is None or other is None else False)
