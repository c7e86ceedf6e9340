"""What a model from elsewhere expects to be done to its source text."""

import re
import unicodedata
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from casemt.io.files import read_json, write_json

_FILE = "preprocessing.json"


@dataclass(frozen=True)
class Preprocessing:
    substitutions: list[list[str]] = field(default_factory=list)
    """Regular expressions, each with the plain text that replaces it."""
    drops_controls: bool = False
    """Whether control and format characters become spaces."""
    language_token: str | None = None
    """The first token of every line, which tells a model with several targets which to write."""

    def __bool__(self) -> bool:
        return self != Preprocessing()

    def apply(self, line: str) -> str:
        for pattern, replacement in self.substitutions:
            line = replacement.join(re.split(pattern, line))
        if self.drops_controls and not line.isprintable():
            return "".join(" " if unicodedata.category(char)[0] == "C" else char for char in line)
        return line

    def save(self, folder: Path) -> None:
        if self:
            write_json(folder / _FILE, asdict(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**read_json(folder / _FILE)) if (folder / _FILE).exists() else cls()
