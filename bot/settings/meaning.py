from bot.settings.section import Section


class Meaning(Section):
    folder: str = ""
    download: bool = True
