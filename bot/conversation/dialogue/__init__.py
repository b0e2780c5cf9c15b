"""From an understood question to a request and its reply, in the light of the chat so far."""
