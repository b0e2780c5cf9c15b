from bot.section import Section


class Web(Section):
    host: str = "127.0.0.1"
    port: int = 8080
    public_url: str = ""  # where people reach the web chat, behind a proxy
