"""Encryption at rest, with a key that lives outside the database."""

import hmac
import os
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken

from storage.errors import Refusal


class Cipher:
    def __init__(self, key: bytes) -> None:
        self._fernet = Fernet(key)
        self._hash_key = hmac.digest(key, b"lookup", "sha256")

    @classmethod
    def from_file(cls, path: Path) -> "Cipher":
        """Makes the key, readable by its owner only, on first use."""
        if not path.exists():
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with os.fdopen(descriptor, "wb") as file:
                file.write(Fernet.generate_key())
        try:
            return cls(path.read_bytes().strip())
        except ValueError:
            raise Refusal(f"{path} is not a Coursewise key. Put the original back.") from None

    def encrypt(self, text: str) -> bytes:
        return self._fernet.encrypt(text.encode(errors="replace"))

    def decrypt(self, token: bytes) -> str:
        try:
            return self._fernet.decrypt(token).decode()
        except InvalidToken:
            raise Refusal(
                "The store was encrypted with another key. Put its key at `storage.key_file`."
            ) from None

    def fingerprint(self, text: str) -> str:
        """Finds a row by a secret without storing it. Keyed, since chat ids are guessable."""
        return hmac.digest(self._hash_key, text.encode(errors="replace"), "sha256").hex()
