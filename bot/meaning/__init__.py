"""Text as vectors that lie close where the meaning is alike, whatever the language."""
