from bot.section import Section


class Sources(Section):
    paths: tuple[str, ...] = ()
