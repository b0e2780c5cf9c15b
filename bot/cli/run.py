import asyncio

import typer

from bot.cli.context import messages, settings_of

commands = typer.Typer()


@commands.command()
def run(context: typer.Context) -> None:
    """Serve Telegram, the web chat, scheduled syncs and alerts."""
    from bot.app import serve
    from bot.sync.schedule import prepare

    settings = settings_of(context)
    asyncio.run(prepare(settings, messages.print))
    asyncio.run(serve(settings))
