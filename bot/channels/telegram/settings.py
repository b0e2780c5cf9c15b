from bot.section import Section


class Telegram(Section):
    api_url: str = "https://api.telegram.org"
    username: str = ""  # the bot's, for the deep links that `invite` prints


class Operations(Section):
    pass
