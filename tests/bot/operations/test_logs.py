import logging
import sys

from bot.operations.logs import DiscreetFormatter, OutageFilter

TOKEN = "123:secret-token"


def logged(name, message, *values, error=None):
    record = logging.LogRecord(name, logging.ERROR, "", 0, message, values, error)
    return DiscreetFormatter([TOKEN, ""]).format(record)


def test_a_traceback_keeps_types_and_places_but_no_values():
    name, grade = "Ada", 47.5
    try:
        try:
            {}[name]
        except KeyError as error:
            raise ValueError(grade) from error
    except ValueError:
        text = logged("bot.x", "It broke", error=sys.exc_info())
    assert all(word in text for word in ("It broke", "KeyError", "ValueError", "test_logs.py"))
    assert name not in text
    assert str(grade) not in text


def test_the_token_is_hidden_also_inside_an_address():
    text = logged("bot.x", "%s or %s", f"/bot{TOKEN}/getMe", "/bot123%3Asecret-token/getMe")
    assert text.endswith("/bot[secret]/getMe or /bot[secret]/getMe")


def test_a_library_cannot_log_what_it_was_given():
    assert "Ada" not in logged("telegram", "Invalid JSON: %s", '{"text": "Ada"}')
    assert "Ada" not in logged("asyncio", "Task failed\nfuture: <Task KeyError('Ada')>")


def test_an_outage_gets_one_line_a_minute_and_other_errors_are_left_alone():
    def record(error, seconds):
        fields = {"name": "bot.x", "exc_info": (type(error), error, None), "created": seconds}
        return logging.makeLogRecord(fields)

    records = [record(ConnectionError("Ada"), seconds) for seconds in range(0, 100, 10)]
    kept = list(filter(OutageFilter().filter, [*records, record(KeyError(), 91)]))
    assert [each.created for each in kept] == [0, 60, 91]
    line = DiscreetFormatter([]).format(kept[0])
    assert "cannot be reached" in line and "\n" not in line and "Ada" not in line
