"""The one encoder of a process, which may be late or never come."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from bot.meaning import files
from bot.meaning.files import Unavailable
from bot.settings.config import Settings

if TYPE_CHECKING:
    from bot.meaning.encoder import Encoder

log = logging.getLogger(__name__)

RETRY_SECONDS = 600
WEAKER = (
    "The crisis check is weaker: it goes by wording alone, and so misses more messages, above all "
    "indirect ones."
)


class LanguageModel:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._loading = threading.Lock()
        self._encoder: Encoder | None = None
        self._tried = False
        self.warning = ""  # set once the model is known to be missing

    def encoder(self) -> "Encoder | None":
        """Blocks: the first call loads the model, and downloads it unless `keep_trying` does."""
        with self._loading:
            if not self._tried:
                self._tried = True
                try:
                    self._encoder = load(self._settings)
                except Unavailable as reason:
                    self.warning = f"{WEAKER} {reason}"
            return self._encoder

    def keep_trying(self, on_download: Callable[[], object] = lambda: None) -> None:
        """For a server: no message waits for a download, and no download delays stopping."""
        self._tried = True
        threading.Thread(
            target=self._obtain, args=(on_download,), name="language model", daemon=True
        ).start()

    def _obtain(self, on_download: Callable[[], object]) -> None:
        while self._encoder is None:
            try:
                with self._loading:
                    if folder := files.on_disk(self._settings):
                        self._encoder = _opened(folder)
                if folder is None:
                    self._encoder = load(self._settings)
                    on_download()
            except Unavailable as reason:
                log.warning("%s %s", WEAKER, reason)
                time.sleep(RETRY_SECONDS)
        log.info("The language model is ready.")


def load(settings: Settings) -> "Encoder":
    """Downloads the model if need be. Raises Unavailable."""
    return _opened(files.on_disk(settings) or files.download())


def _opened(folder: Path) -> "Encoder":
    from bot.meaning.encoder import Encoder

    try:
        return Encoder(folder)
    except Exception as error:  # a damaged or different file can fail in many ways
        raise Unavailable(f"The language model in {folder} cannot be read ({error})") from None
