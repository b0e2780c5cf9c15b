"""What people are told about using Telegram."""

from bot.conversation.text.translation import N_
from bot.messages import Wording

WORDING = Wording(
    consent=N_(
        "Bot chats are not end-to-end encrypted, so Telegram can read what we say here, "
        "grades included. Do you agree to get your information this way?"
    ),
    carrier=N_("Telegram carries this chat and can read it."),
    clearing=N_("To remove the messages above, clear this chat's history in Telegram."),
    sharing=N_("Each person needs a Telegram account of their own. Open your link there."),
)
