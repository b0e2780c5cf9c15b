"""A bare python-telegram-bot echo bot: what the library and the loopback server cost alone."""

import sys

from telegram import Update
from telegram.ext import Application, MessageHandler, filters


async def echo(update: Update, _context: object) -> None:
    if update.message:
        await update.message.reply_text(update.message.text or "")


if __name__ == "__main__":
    url, token = sys.argv[1:]
    builder = Application.builder().token(token).base_url(f"{url}/bot")
    application = builder.base_file_url(f"{url}/file/bot").build()
    application.add_handler(MessageHandler(filters.TEXT, echo))
    application.run_polling()
