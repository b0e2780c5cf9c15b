from pydantic import Field

from bot.settings.section import Section


class Operations(Section):
    messages_per_minute: int = Field(60, ge=0)
    poll_silence_seconds: float = Field(60, gt=0)
    log_level: str = Field("info", pattern="^(info|warning|error)$")
