from itertools import combinations

from bot.charts.week import Entry, week_picture
from engine.planning.timetable.meetings import Meeting
from tests.bot.charts.test_charts import drawn, words  # noqa: F401

DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


def test_classes_at_one_time_stand_side_by_side_and_every_course_is_named(drawn):  # noqa: F811
    entries = [
        Entry("Introduction to Programming", [Meeting(1, (540, 660))], "Tue 09:00–11:00"),
        Entry("資料結構", [Meeting(1, (600, 720)), Meeting(5, (600, 650))]),
        Entry("Ethics", [Meeting(0, periods=("4", "N", "5"))]),
        Entry("Thesis", [], "No time yet"),
    ]
    week_picture("Week", "", entries, DAYS)
    shown, boxes = words(drawn[0]), [each.get_bbox() for each in drawn[0].axes.patches]
    assert {each.name for each in entries} | {"Sat", "No time yet"} <= {*shown}
    assert "Sun" not in shown
    assert shown[shown.index("N") - 1 : shown.index("N") + 2] == ["4", "N", "5"]
    assert len(boxes) == 4 + len(entries)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
