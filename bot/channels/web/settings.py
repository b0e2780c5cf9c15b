from pydantic import Field, IPvAnyNetwork, field_validator

from bot.section import Section


class Web(Section):
    host: str = Field("127.0.0.1", description="The address on which `run` listens.")
    port: int = Field(8080, ge=0, le=65535, description="The port on which `run` listens.")
    public_url: str = Field(
        "",
        pattern=r"^(https?://[^\s/?#]+(/[^\s?#]*)?)?$",
        description="Where people reach the web chat, for the login links that `invite` prints.",
    )
    trusted_proxies: tuple[IPvAnyNetwork, ...] = Field(
        (),
        description="The addresses or networks of the proxies whose X-Forwarded-For is believed.",
    )
    login_days: int = Field(
        180, ge=1, le=400, description="How long a web login lasts before it needs a new code."
    )

    @field_validator("public_url")
    @classmethod
    def _without_last_slash(cls, url: str) -> str:
        return url.rstrip("/")
