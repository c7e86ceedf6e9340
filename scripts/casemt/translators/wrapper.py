"""A restorer that stays loaded, for servers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from casemt.errors import CasemtError, naming_what_to_install
from casemt.io.files import StrPath
from casemt.io.streams import as_lines
from casemt.restorer import restorer
from casemt.restorer.restorer import Restored
from casemt.restorer.terms import Options, TermList
from casemt.text.case import language_code, language_pair
from casemt.translators.exported import open_restorer
from casemt.translators.outside import FunctionEngine, checked_translations
from casemt.translators.restoring import RestoringEngine

Translate = Callable[[list[str]], Iterable[str]]


@naming_what_to_install()
def load_restorer(
    folder: StrPath | None,
    langs: Sequence[str] | None,
    options: Options,
    pretrained: bool = False,
    encoder: StrPath | None = None,
) -> restorer.Restorer:
    """Load the restorer in `folder`, or without one the pretrained restorer for `langs`."""
    codes = None if langs is None else language_pair(langs)
    encoder_folder = Path(encoder) if encoder else None
    if folder is None:
        if not codes:
            raise CasemtError("Name a fitted restorer's folder, or the two languages.")
        return restorer.Restorer.pretrained(codes, encoder_folder).with_options(options)
    loaded = open_restorer(Path(folder), encoder_folder)
    if codes and codes[0] != language_code(loaded.langs[0]):
        raise CasemtError(f"{folder} restores '{loaded.langs[0]}', and not '{codes[0]}'.")
    if pretrained:
        loaded = loaded.with_pretrained(encoder_folder)
    return loaded.with_options(options, codes[1] if codes else None)


class Restorer:
    """Gives lines their natural case for a translator, and puts their capitals back afterwards.

    It loads once, and any number of threads may call it at the same time.
    """

    def __init__(
        self,
        folder: StrPath | None = None,
        *,
        langs: Sequence[str] | None = None,
        terms: TermList = (),
        protect: Iterable[str] = (),
        only_capitals: bool = False,
        emphasis: bool = False,
        pretrained: bool = False,
        encoder: StrPath | None = None,
    ) -> None:
        options = Options.of(terms, protect, only_capitals, emphasis)
        self._restorer = load_restorer(folder, langs, options, pretrained, encoder)

    def _stream(self, lines: Iterable[str], translate: Translate | None) -> Iterator[str]:
        bare: Iterable[str] = (line.removesuffix("\n") for line in as_lines(lines))
        if isinstance(lines, Sequence):  # which can be restored in batches
            bare = list(bare)
        if not translate:
            return (line.text for line in self._restorer.stream(bare))
        engine = RestoringEngine(self._restorer, FunctionEngine(translate))
        return (translation.text for translation in engine.stream(bare))

    def restore(self, lines: Iterable[str]) -> list[str]:
        """Return each line in its natural case."""
        return [line.text for line in self.prepare(lines)]

    def translate(self, lines: Iterable[str], translate: Translate) -> list[str]:
        """Return the lines' translations by a function that takes lists of up to 500 lines."""
        return list(self._stream(list(as_lines(lines)), translate))

    def prepare(self, lines: Iterable[str]) -> list[Restored]:
        """Return an item for each line. Translate its `text`, and then call `finish`."""
        return list(self._restorer.stream([line.removesuffix("\n") for line in as_lines(lines)]))

    def finish(self, prepared: Iterable[Restored], translations: Iterable[str]) -> list[str]:
        """Return the translations of prepared lines, with the capitals of the lines as typed."""
        lines = list(prepared)
        if not all(isinstance(line, Restored) for line in lines):
            raise CasemtError("finish takes the items that prepare returned, not their text.")
        texts = checked_translations(translations, len(lines), "finish was given")
        return list(map(self._restorer.recapitalize, lines, texts))


def restore(
    folder: StrPath | None,
    lines: Iterable[str],
    *,
    translate: Translate | None = None,
    **options: Any,
) -> Iterator[str]:
    """Yield what `Restorer(folder, **options)` restores or translates, for a stream of any length.

    Each call loads the restorer, whereas a `Restorer` loads once.
    """
    return Restorer(folder, **options)._stream(lines, translate)
