"""Hiding characters that mean something to a later stage."""

import re
from collections.abc import Sequence

ESCAPE = "\u241b"


class Escaper:
    """Writes each of up to nine reserved characters as ␛ and a digit."""

    def __init__(self, reserved: str) -> None:
        self._codes = {char: f"{ESCAPE}{n}" for n, char in enumerate(ESCAPE + reserved)}
        self._characters = {code: char for char, code in self._codes.items()}
        self._code = re.compile(f"{ESCAPE}[0-9]?")

    def escape(self, text: str) -> str:
        for char, code in self._codes.items():
            text = text.replace(char, code)
        return text

    def escape_all(self, lines: Sequence[str]) -> Sequence[str]:
        text = "".join(lines)
        if not any(char in text for char in self._codes):
            return lines
        return self.escape("\n".join(lines)).split("\n")

    def unescape(self, text: str) -> str:
        return self._code.sub(lambda match: self._characters.get(match[0], ""), text)
