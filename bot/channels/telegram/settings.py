from pydantic import Field

from bot.section import Section


class Telegram(Section):
    api_url: str = Field(
        "https://api.telegram.org",
        pattern=r"^https?://\S+$",
        description="The Bot API server: Telegram's, or one that you host.",
    )
    username: str = Field(
        "",
        description="The bot's username, for the links that `invite` prints; `run` also learns it.",
    )
    webhook_url: str = Field(
        "",
        pattern=r"^(https?://\S+)?$",
        description="The public HTTPS address that Telegram posts updates to; empty means polling.",
    )
    flood_control: bool = Field(
        True, description="Whether sending is paced to stay under Telegram's flood limits."
    )
    protect_content: bool = Field(
        False, description="Whether Telegram stops people from forwarding and saving answers."
    )


class Operations(Section):
    messages_per_minute: int = Field(
        60, ge=0, description="How many messages one person may send in a minute; 0 is no limit."
    )
    poll_silence_seconds: float = Field(
        60, gt=0, description="/healthz fails after this long without a successful poll."
    )
    log_level: str = Field(
        "info",
        pattern="^(info|warning|error)$",
        description="The least serious log lines that `run` writes: info, warning or error.",
    )
