"""Gives a line its natural case before translation, and its capitals back afterwards."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from casemt.casing.recaser import Recaser
from casemt.text import stored
from casemt.text.case import case_of

MANIFEST = "restorer.json"


@dataclass(frozen=True)
class Restored:
    typed: str
    """The line as given."""
    text: str
    """The line in natural case."""


class Restorer:
    def __init__(self, langs: tuple[str, str], recaser: Recaser) -> None:
        self.langs = langs
        self._recaser = recaser
        self._source, self._target = map(case_of, langs)

    @classmethod
    def fit(cls, langs: tuple[str, str], rows: Callable[[], Iterable[Sequence[str]]]) -> "Restorer":
        """Learn from rows of a source line and, optionally, its translation."""
        return cls(langs, Recaser.fit(langs[0], (row[0] for row in rows())))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._recaser.save(folder)
        stored.seal(folder / MANIFEST, {"src": self.langs[0], "tgt": self.langs[1]})

    @classmethod
    def load(cls, folder: Path, langs: tuple[str, str] | None = None) -> "Restorer":
        """Open a saved restorer. One of format 1 has no manifest, and needs `langs`."""
        if langs and not (folder / MANIFEST).exists():
            return cls(langs, Recaser.load(langs[0], folder))
        with stored.unsealed(folder / MANIFEST, "a restorer") as manifest:
            return cls((manifest["src"], manifest["tgt"]), Recaser.load(manifest["src"], folder))

    def restore(self, line: str) -> Restored:
        for damage in (self._source.upper, self._source.lower):
            if damage(line) == line:
                return Restored(line, self._recaser.recase(line, damage))
        return Restored(line, line)

    def recapitalize(self, restored: Restored, translation: str) -> str:
        """The translation of `restored.text`, with the capitals of `restored.typed`."""
        was_upper = restored.text != restored.typed == self._source.upper(restored.typed)
        return self._target.upper(translation) if was_upper else translation
