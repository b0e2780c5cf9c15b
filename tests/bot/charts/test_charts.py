import io
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib.font_manager import FontProperties, findfont, get_font
from PIL import Image
from pylopdf_fonts_zh_cn import sans_path, serif_path

from bot.charts import sheet, style
from bot.conversation.answers.associations.heat_chart import heat_map
from bot.conversation.answers.associations.links_chart import course_links, link_graph
from bot.conversation.answers.at_risk import chart as staff
from bot.conversation.answers.forecast.chart import forecast_ranges
from bot.conversation.answers.standing.chart import rank_trend
from engine.associations.results import Associations, Link
from tests.bot.charts.programme import CHINESE, programme

NOTHING = Associations("CS", (), (), (), (), (), (), (), {})
CLASS = [(f"Alexandra Papadopoulos-Smith {n}", n / 250) for n in range(200)]
TERMS = [f"Autumn semester {year}" for year in range(2010, 2026)]


@pytest.fixture
def drawn(monkeypatch):
    """The sheets that were finished, to look at what is on them."""
    sheets, finish = [], sheet.Sheet.png

    def png(self):
        sheets.append(self)
        return finish(self)

    monkeypatch.setattr(sheet.Sheet, "png", png)
    monkeypatch.setattr(sheet, "SHARPNESS", 1)
    return sheets


def words(finished):
    return [text.get_text() for text in finished.axes.texts]


def with_links(*links):
    ids = sorted({course for link in links for course in (link.earlier, link.later)})
    return replace(NOTHING, links=links, usual_terms={c: n for n, c in enumerate(ids)})


def link(earlier, later, students=50, adjusted=0.4):
    return Link(earlier, later, students, 0.6, adjusted, "linked")


CROWDED = {
    "trend": lambda: rank_trend(TERMS, [100, None, *range(0, 98, 7)]),
    "ranges": lambda: forecast_ranges(
        [(title, 40, 62, 100) for title in programme(8)[1].values()], (0, 100), 60
    ),
    "risks": lambda: staff.class_risks("Probability and Statistics " * 9, CLASS, 0.4),
    "heat map": lambda: heat_map(*programme(60, CHINESE)),
    "graph": lambda: link_graph(*programme(60)),
    "links": lambda: course_links(programme(60)[0], "C020", programme(60)[1]),
}


@pytest.mark.parametrize("chart", CROWDED)
def test_labels_are_legible_on_a_phone_and_neither_overlap_nor_leave_the_picture(drawn, chart):
    width, height = Image.open(io.BytesIO(CROWDED[chart]())).size
    texts = drawn[0].axes.texts
    boxes = [text.get_window_extent() for text in texts]
    assert width == 390
    assert min(text.get_size() for text in texts) >= 10
    assert all(0 <= b.x0 <= b.x1 <= width and 0 <= b.y0 <= b.y1 <= height for b in boxes)
    # A box is as tall as the font's whole line; the letters fill its middle.
    letters = [box.expanded(1, 0.65) for box in boxes]
    assert not [pair for pair in combinations(letters, 2) if pair[0].overlaps(pair[1])]


def test_a_huge_programme_stays_within_telegrams_photo_limits():
    png = heat_map(*programme(200))
    width, height = Image.open(io.BytesIO(png)).size
    assert len(png) < 10_000_000 and width + height <= 10_000 and height / width <= 20


def test_having_nothing_to_draw_still_gives_a_picture(drawn):
    for png in (
        rank_trend([], []),
        rank_trend(["2026-1"], [None]),
        forecast_ranges([], (0, 4), 0.7),
        staff.class_risks("", [], 0.4),
        heat_map(NOTHING, {}),
        link_graph(NOTHING, {}),
        course_links(NOTHING, "A", {}),
    ):
        assert png.startswith(b"\x89PNG")


def test_dollar_signs_are_not_read_as_a_formula(drawn):
    staff.class_risks(r"$\nosuch{$", [("$1 or $2", 0.5)], 0.4)
    assert {r"$\nosuch{$", "$1 or $2"} <= set(words(drawn[0]))


def test_both_chinese_scripts_come_from_the_packaged_font():
    with style.drawing():
        file = findfont(FontProperties())
    assert Path(file).samefile(sans_path())
    assert all(get_font(file).get_char_index(ord(c)) for c in "挂科绩点被當學資料結構體臺")


def test_a_script_that_no_font_has_gives_no_warning(drawn):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        staff.class_risks("गणित", [], 0.4)
    assert not caught


def test_the_operators_font_comes_first_and_matplotlibs_settings_are_put_back():
    before = list(matplotlib.rcParams["font.family"])
    with style.drawing(str(serif_path())):
        assert Path(findfont(style.font_for("Łódź", 12))).samefile(serif_path())
    assert matplotlib.rcParams["font.family"] == before


def test_threads_draw_the_same_pictures_as_one_thread(drawn):
    def draw(font):
        return rank_trend(["2025-1", "2025-2"], [40, 60], font)

    fonts = ["", str(serif_path())] * 2
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(draw, fonts))
    assert together == [draw(font) for font in fonts[:2]] * 2
    assert together[0] != together[1]


def test_a_shortened_title_keeps_the_number_at_its_end():
    with sheet.new_sheet("") as page:
        assert page.shortened("Probability and Statistics II", 12, 100).endswith("… II")
        assert page.shortened("概率论与数理统计（二）", 12, 100).endswith("…（二）")


def test_better_is_to_the_right_where_low_grades_are_good(drawn):
    forecast_ranges([("Analysis", 3.3, 2.3, 1.7)], (5, 1), 4)
    places = {text.get_text(): text.get_position()[0] for text in drawn[0].axes.texts}
    assert places["4"] < places["2"] < places["1"]
    assert "2.3 (1.7–3.3)" in [" ".join(label.split()) for label in places]


def test_a_large_class_names_those_most_at_risk_and_counts_everyone(drawn):
    staff.class_risks("Calculus", CLASS, 0.4)
    shown = words(drawn[0])
    names = [label for label in shown if label.startswith("Alexandra")]
    assert [name.split()[-1] for name in names] == [str(n) for n in range(199, 184, -1)]
    assert sum(int(label) for label in shown if label.isdigit()) == 200


def test_no_link_of_fewer_than_ten_students_is_drawn(drawn):
    associations = with_links(link("A", "B", students=10), link("A", "C", students=9))
    link_graph(associations, {})
    course_links(associations, "A", {})
    assert all("B" in words(page) and "C" not in words(page) for page in drawn)


def test_the_heat_map_follows_the_groups_and_masks_cells_of_too_few_students(drawn):
    associations, _titles = programme(12)
    groups = associations.groups[::-1]
    heat_map(replace(associations, groups=groups), {})
    order = [course for group in groups for course in group.courses]
    assert [label for label in words(drawn[0]) if label in order] == order
    cells = np.ma.vstack([mesh.get_array() for mesh in drawn[0].axes.collections[:-1]])
    at = associations.courses.index
    assert cells.tolist() == [
        [associations.correlations[at(a)][at(b)] for b in order] for a in order
    ]
    assert cells.mask.any()


def test_a_crowded_graph_keeps_its_strongest_links_and_says_so(drawn):
    links = [link("A", f"B{n:02}", adjusted=0.2 + n / 100) for n in range(30)]
    link_graph(with_links(*links), {})
    shown = words(drawn[0])
    assert [label for label in shown if label[0] == "B"] == [f"B{n}" for n in range(10, 30)]
    assert "Showing 20 of 30 links, strongest first." in shown


def test_listed_indirect_and_other_links_differ_by_more_than_colour(drawn):
    associations = with_links(link("A", "B"), link("A", "C"), link("A", "D"))
    link_graph(replace(associations, prerequisites={"B": ("A",), "C": ("B",)}), {})
    arcs = [patch.get_linestyle() for patch in drawn[0].axes.patches if not patch.get_fill()]
    assert arcs[0] == "-" and len(set(arcs)) == 3


def test_a_bar_is_called_a_link_only_where_there_is_one(drawn):
    def unlinked(later, **more):
        return replace(link("A", later), verdict="no_evidence", **more)

    pairs = link("A", "B"), unlinked("C", through="B"), unlinked("D", adjusted=-0.001, too_low=True)
    course_links(with_links(*pairs), "A", {})
    said = {"link 0.40", "related only through B", "no clear link, as 0.00 is too low"}
    assert said <= set(words(drawn[0]))


def test_the_graph_lists_courses_by_term_counting_from_one(drawn):
    link_graph(with_links(link("B", "C", adjusted=0.5), link("A", "B")), {})
    assert words(drawn[0])[2:8] == ["Term 1", "A", "Term 2", "B", "Term 3", "C"]


def test_larger_but_unclear_links_do_not_crowd_out_a_clear_one(drawn):
    unclear = [replace(link("A", f"B{n}", adjusted=0.5), verdict="no_evidence") for n in range(8)]
    course_links(with_links(*unclear, link("A", "C", adjusted=0.3)), "A", {})
    assert "C" in words(drawn[0])
