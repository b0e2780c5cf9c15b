"""One scheduled sync. What it prints goes to the log, so it holds nothing from any cell."""

import asyncio
import os
import re
import sys
import traceback
from pathlib import Path

from bot.settings.config import load_settings
from storage.database import Busy, open_store
from storage.errors import Refusal
from storage.faults import outage

NICENESS, WAITED_FOR_NICENESS = 15, 5
NO_SOURCES, TEACHERS_CHANGES = "--no-sources", "--teachers-changes"
DETAILS = "Run `coursewise sync` to see it in full."
# From the first quotation mark to the last, since a cell can hold such marks and line breaks too.
_QUOTED = re.compile(r"""(?:["“]|(?<!\w)').*["”']""", re.DOTALL)


async def sync_quietly(config: Path, only: str = "") -> str | None:
    """Returns why it failed, if it did."""
    from bot.sync.pipeline import bring_in_step, catch_up, sync

    try:
        settings = load_settings(config)
        async with open_store(settings.store_url, create=True) as store:
            if only == TEACHERS_CHANGES:
                async with store.lock("sync"):
                    await bring_in_step(store, settings, train=False)
            else:
                await catch_up(store, settings)
        if not only and settings.sources.paths:
            await sync(settings, only_changed=True)
    except Busy:
        return None
    except Refusal as refusal:
        masked, cells = _QUOTED.subn('"…"', str(refusal))
        return f"{masked} {DETAILS}" if cells else masked
    except Exception as error:
        if cause := outage(error):
            return cause
        place = traceback.extract_tb(error.__traceback__)[-1]
        return f"{type(error).__name__} in {Path(place.filename).name}:{place.lineno}. {DETAILS}"
    return None


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(WAITED_FOR_NICENESS if TEACHERS_CHANGES in sys.argv else NICENESS)
    if failure := asyncio.run(sync_quietly(Path(sys.argv[1]), *sys.argv[2:])):
        print(failure)
        sys.exit(1)
