from pydantic import Field

from bot.settings.section import Section


class Telegram(Section):
    api_url: str = Field("https://api.telegram.org", pattern=r"^https?://\S+$")
    username: str = ""
    webhook_url: str = Field("", pattern=r"^(https?://\S+)?$")
    flood_control: bool = True
    protect_content: bool = False
