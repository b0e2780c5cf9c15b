import pytest

from engine.planning.timetable.hours import Hours
from engine.planning.timetable.reading import read_schedule

MON, TUE, FRI = 0, 1, 4
TEN, NOON = 600, 720


def course(**components):
    return [
        read_schedule(text, "", "")._replace(component=name)
        for name, texts in components.items()
        for text in texts.split(" / ")
    ]


@pytest.mark.parametrize(
    ("hours", "components", "expected"),
    [
        (Hours(days=(TUE, FRI)), {"lecture": "Mon 09:00-10:00; Fri 09:00-10:00"}, True),
        (Hours(days=(TUE,)), {"lecture": "Mon 09:00-10:00"}, False),
        (Hours(days=(TUE,)), {"lecture": "Mon 09:00-10:00", "lab": "TBA"}, None),
        (Hours(days=(MON,)), {"lecture": "Mon 09:00-10:00", "lab": "TBA"}, True),
        (Hours(not_days=(FRI,)), {"lecture": "Fri 09:00-10:00 / Mon 09:00-10:00"}, True),
        (Hours(not_days=(FRI,)), {"lecture": "Mon 09:00-10:00", "lab": "Fri 14:00-16:00"}, False),
        (Hours(not_days=(FRI,)), {"lecture": "Mon 09:00-10:00", "lab": "TBA"}, None),
        (Hours(after=TEN, before=NOON), {"lecture": "Mon 10:00-12:00"}, True),
        (Hours(after=TEN), {"lecture": "Mon 10:00-12:00; Tue 09:00-10:00"}, False),
        (Hours((MON,), after=TEN), {"lecture": "Mon 10:00-12:00; Tue 09:00-10:00"}, True),
        (Hours((MON,), after=TEN), {"lecture": "Mon 09:00-10:00 / Tue 11:00-12:00"}, False),
        (Hours(at=TEN), {"lecture": "Mon 09:00-10:00"}, False),
        (Hours(at=TEN), {"lecture": "Mon 09:30-11:00"}, True),
        (Hours(after=TEN), {"lecture": "周一第3-4节"}, None),
        (Hours(days=(MON,)), {"lecture": "周一第3-4节"}, True),
        (Hours(not_days=(FRI,)), {}, None),
    ],
)
def test_one_section_of_each_component_must_suit(hours, components, expected):
    assert hours.allow(course(**components)) is expected
