"""One scheduled sync. What it prints goes to the log, so it holds nothing from any cell."""

import asyncio
import os
import re
import sys
import traceback
from pathlib import Path

from bot.config import load_settings
from storage.database import Busy
from storage.errors import Refusal

NICENESS = 15
DETAILS = "Run `coursewise sync` to see it in full."
# From the first quotation mark to the last, since a cell can hold such marks and line breaks too.
_QUOTED = re.compile(r"""(?:["“]|(?<!\w)').*["”']""", re.DOTALL)


async def sync_quietly(config: Path) -> str | None:
    """Returns why it failed, if it did."""
    from bot.jobs.sync import sync

    try:
        await sync(load_settings(config), only_changed=True)
    except Busy:
        return None
    except Refusal as refusal:
        masked, cells = _QUOTED.subn('"…"', str(refusal))
        return f"{masked} {DETAILS}" if cells else masked
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return f"{type(error).__name__} in {Path(place.filename).name}:{place.lineno}. {DETAILS}"
    return None


if __name__ == "__main__":
    os.nice(NICENESS)
    if failure := asyncio.run(sync_quietly(Path(sys.argv[1]))):
        print(failure)
        sys.exit(1)
