"""Translation memories, read as a stream with expat so that memory stays bounded."""

import re
from collections.abc import Iterator, Sequence
from xml.parsers import expat

from casemt.errors import CasemtError
from casemt.formats.opening import File
from casemt.formats.reading import MAX_LINE_CHARACTERS, Fault, Row

_NATIVE_CODE = frozenset(["bpt", "ept", "ph", "it", "ut"])  # markup of the original format
# Tools write control characters that XML forbids, and one of them must not cost the whole file.
_NOT_XML = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f]|&#(?:x0*1?[0-9a-fA-F]|0*(?:[12]?\d|3[01]));")
_BREAK = re.compile(r"<br\b|\\(?:line|par|tab)\b", re.IGNORECASE)
_MAX_DEPTH = 100
_MAX_MARKUP_BYTES = 10_000_000


class _Units:
    """Collects the rows of finished translation units from expat's events."""

    def __init__(self, file: File, langs: Sequence[str]) -> None:
        self.file, self.langs = file, langs
        self.rows: list[Row] = []
        self.seen_langs: set[str] = set()
        self.open: list[str] = []
        self.segments: dict[str, str] = {}
        self.lang = ""
        self.text: str | None = None
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.CharacterDataHandler = self.characters
        self.parser.EntityDeclHandler = lambda *_: self.refuse("it declares entities of its own")
        self.parser.SkippedEntityHandler = lambda name, _: self.refuse(f"&{name}; is undefined")

    def refuse(self, cause: str) -> None:
        raise CasemtError(f"{self.file}, line {self.parser.CurrentLineNumber}: {cause}.")

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self.open.append(name.rpartition(":")[2])
        if len(self.open) > _MAX_DEPTH:
            self.refuse("elements are nested too deeply")
        if self.open[-1] == "tuv":
            code = attributes.get("xml:lang") or attributes.get("lang", "")
            self.lang = re.split("[-_]", code.strip().lower())[0]
            if len(self.seen_langs) < 20:
                self.seen_langs.add(self.lang[:20])
        elif self.open[-1] == "seg" and self.lang in self.langs:
            self.text = ""
        elif self.open[-1] == "ph" and attributes.get("type") in ("lb", "tab", "x-tab"):
            self.characters(" ")

    def characters(self, text: str) -> None:
        if self.text is None or len(self.text) > MAX_LINE_CHARACTERS:
            return
        if _NATIVE_CODE.isdisjoint(self.open):
            self.text += text
        elif text == " " or _BREAK.search(text):
            self.text += " "

    def end(self, _name: str) -> None:
        name = self.open.pop()
        if name == "seg" and self.text is not None:
            self.segments.setdefault(self.lang, self.text)
            self.text = None
        elif name == "tu":
            row = tuple(self.segments.get(lang, "") for lang in self.langs)
            if max(map(len, row)) > MAX_LINE_CHARACTERS:
                cause = f"a segment is longer than {MAX_LINE_CHARACTERS:,} characters"
                self.rows.append(Fault(str(self.file), self.parser.CurrentLineNumber, cause))
            elif len(self.segments) == len(self.langs):
                self.rows.append(row)
            self.segments = {}


def tmx_rows(file: File, langs: Sequence[str]) -> Iterator[Row]:
    """The units that have both languages. `en-US` counts as `en`."""
    units = _Units(file, langs)
    fed, count, is_wide = 0, 0, False
    with file.open() as stream:
        while True:
            block = stream.read(1 << 18) + stream.readline(1 << 12)  # so no reference is cut
            is_wide = is_wide or (not fed and 0 in block[:4])
            block = block if is_wide else _NOT_XML.sub(b" ", block)
            fed += len(block)
            try:
                units.parser.Parse(block, not block)
            except (ValueError, LookupError) as error:
                raise CasemtError(f"{file}: {error}. Save it as UTF-8.") from error
            except expat.ExpatError as error:
                raise CasemtError(f"{file} is not well-formed XML: {error}.") from error
            if fed - units.parser.CurrentByteIndex > _MAX_MARKUP_BYTES:
                units.refuse("a tag or comment never ends")
            count += len(units.rows)
            yield from units.rows
            units.rows.clear()
            if not block:
                break
    if not count:
        raise CasemtError(
            f"{file} has no unit in both {' and '.join(langs)}. "
            f"Its languages: {', '.join(sorted(units.seen_langs)) or 'none'}."
        )
