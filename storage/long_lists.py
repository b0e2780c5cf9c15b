"""Long lists, as the operator's messages cut them short."""

from collections.abc import Sequence


def some_of(names: Sequence[str], most: int = 5) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def first_lines(items: Sequence[object], most: int = 15) -> list[str]:
    more = len(items) - most
    return [*map(str, items[:most]), *[f"… and {more:,} more."] * (more > 0)]
