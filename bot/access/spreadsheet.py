import io
from collections.abc import Iterable, Sequence

from storage.importing.writing import write_csv


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """With a byte-order mark, without which Excel garbles names."""
    text = io.StringIO(newline="")
    write_csv(text, header, rows)
    return text.getvalue().encode("utf-8-sig")
