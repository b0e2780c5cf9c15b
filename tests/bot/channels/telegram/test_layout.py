from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.support.bot_api_rules import shown_text
from bot.channels.telegram.layout import parts_of, rows_of
from bot.messages import Button, Reply

RUNS = st.tuples(st.sampled_from(["a", "<", "&", "😀", "成", " ", "\n"]), st.integers(1, 5000))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(RUNS, max_size=6))
def test_any_text_is_accepted_by_telegram_and_loses_only_white_space(runs):
    text = "".join(character * count for character, count in runs)
    parts = parts_of(Reply(text))
    shown = [shown_text({"text": part.html, "parse_mode": "HTML"}, "text") for part in parts]
    assert "".join("".join(shown).split()) == "".join(text.split())


def test_buttons_share_a_row_only_while_every_label_stays_whole():
    labels = ["1", "2", "3", "4", "5", "Forecast", "Introduction to Statistics", "数" * 9, "Why?"]
    rows = rows_of([Button(label, "/x") for label in labels])
    assert [[button.label for button in row] for row in rows] == [
        ["1", "2", "3", "4"],
        ["5", "Forecast"],
        ["Introduction to Statistics"],
        ["数" * 9],
        ["Why?"],
    ]
