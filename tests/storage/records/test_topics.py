"""One code, passed twice under different titles."""

import pytest

from bot.sync.findings.inferred import topics
from tests.storage.registrar import HEADER


@pytest.mark.parametrize(
    ("first", "second", "is_repeatable", "finding"),
    [
        ("80,Studio: Clay", "Studio: Glass", True, "every pass counts"),
        ("80,Topics in Logic", "Topics in Ethics", True, "every pass counts"),
        ("80,Computing", "Programming", False, "counts as a retake"),
        ("40,Studio: Clay", "Studio: Glass", False, ""),
        ("80,Studio: Clay", "STUDIO:clay", False, ""),
    ],
)
@pytest.mark.slow
async def test_topics_are_no_retakes(registrar, first, second, is_repeatable, finding):
    await registrar.sync(f"{HEADER},course_title\n1,2025-1,S,{first}")
    await registrar.sync(f"{HEADER},course_title\n1,2025-2,S,70,{second}")
    assert await registrar.stored("repeatable", "courses") == [is_repeatable]
    said = " ".join(topics(await registrar.load()))
    assert finding in said if finding else not said
    await registrar.sync("course_id,repeatable\nS,no")
    assert await registrar.stored("repeatable", "courses") == [False]
    assert not [*topics(await registrar.load())]
