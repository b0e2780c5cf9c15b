"""From bytes to text. Big5 is read as Windows writes it, with a registry's own characters."""

import codecs
from contextlib import suppress

import chardet

from storage.errors import Refusal

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030", "big5", "cp1252"]
AS_WINDOWS_WRITES = {"big5": "cp950", "gbk": "gb18030", "gb2312": "gb18030"}
# Taiwanese registries draw rare characters of names themselves. Windows maps these runs of
# lead bytes to Unicode's private area, and Python's cp950 leaves them out.
PRIVATE_RUNS = {range(0xFA, 0xFF): 0xE000, range(0x8E, 0xA1): 0xE311, range(0x81, 0x8E): 0xEEB8}
TRAIL_BYTES = bytes([*range(0x40, 0x7F), *range(0xA1, 0xFF)])


def as_utf8(name: str, data: bytes, encoding: str) -> bytes:
    encoding = encoding or _detected(data)
    with suppress(UnicodeError):
        if encoding:
            return _decoded(data, encoding).encode().removeprefix(codecs.BOM_UTF8)
    raise Refusal(
        f"{name} is neither a workbook nor complete text in {encoding or 'a known encoding'}. "
        'Export it as CSV or xlsx, or name its encoding under [exports], like `encoding = "gbk"` '
        '(mainland China) or "cp950" (Taiwan).'
    )


def _detected(data: bytes) -> str:
    found = _likeliest(data)
    if found == "gb18030":
        # One private character rules Big5 out for chardet, so the others decide.
        with suppress(UnicodeError):
            if _likeliest(_decoded(data, "cp950").encode("big5", "ignore")) == "big5":
                return "cp950"
    return found


def _likeliest(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)
    return (found["encoding"] or "").lower()


def _decoded(data: bytes, encoding: str) -> str:
    codec = codecs.lookup(encoding).name
    return data.decode(AS_WINDOWS_WRITES.get(codec, codec), "big5-private")


def _private_character(error: UnicodeError) -> tuple[str, int]:
    if isinstance(error, UnicodeDecodeError) and error.encoding == "cp950":
        lead, trail = error.object[error.start : error.start + 2].ljust(2)
        for leads, first in PRIVATE_RUNS.items():
            if lead in leads and trail in TRAIL_BYTES:
                place = leads.index(lead) * len(TRAIL_BYTES) + TRAIL_BYTES.index(trail)
                return chr(first + place), error.start + 2
    raise error


codecs.register_error("big5-private", _private_character)
