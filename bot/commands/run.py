import asyncio

import typer

from bot.commands.context import settings_of

commands = typer.Typer()


@commands.command()
def run(context: typer.Context) -> None:
    """Serve Telegram, the web chat, scheduled syncs and alerts."""
    from bot.app import serve

    asyncio.run(serve(settings_of(context)))
