from bot.conversation.understanding.courses import CourseFinder
from bot.demo.curriculum import programs
from bot.demo.design import Design
from bot.published.documents import CourseEntry


def finder_of(titles):
    """From {code: title} or {code: (title, other name, ...)}."""
    names = {code: (name,) if isinstance(name, str) else name for code, name in titles.items()}
    return CourseFinder(
        CourseEntry(code, title, None, tuple(others), None, (), "", None)
        for code, (title, *others) in names.items()
    )


def demo_finder(chinese=False):
    taught = programs(Design(chinese=chinese))
    return finder_of({c.course_id: c.title for program in taught for c in program.courses})
