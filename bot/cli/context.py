"""What every command shares. Data goes to stdout; progress and messages go to stderr."""

import typer
from rich.console import Console

from bot.settings.config import Settings, load_settings

messages = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def settings_of(context: typer.Context) -> Settings:
    """The root command leaves the config file's path in `context.obj`."""
    return load_settings(context.obj)
