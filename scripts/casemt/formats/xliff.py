"""XLIFF 1.2 and 2, as CAT tools write it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from casemt.errors import CasemtError
from casemt.formats import markup
from casemt.formats.markup import LANG, Element
from casemt.formats.reading import Row
from casemt.formats.tags import fit
from casemt.io.decoding import Text

_AROUND_TEXT = ("g", "mrk", "pc")
_FORMATTING = ("bpt", "ept", "it", "bx", "ex", "sc", "ec", "sm", "em")
_UNTRANSLATED = ("new", "needs-translation", "initial")  # such a target may be a copy


def _text(name: str, element: Element, codes: dict[str | None, str], depth: int = 0) -> str:
    """`codes` are the unit's original data, which version 2 keeps apart from the text."""
    text = element.text or ""
    for child in element:
        tag = markup.local_name(name, child, depth)
        stand_ins = (child.get(key) for key in ("equiv-text", "equiv", "disp"))
        code = child.text or codes.get(child.get("dataRef")) or next(filter(None, stand_ins), "")
        if tag in ("ph", "x"):
            text += markup.placeholder(child, code)
        elif tag == "cp" or (tag in _FORMATTING and markup.is_break(child, code)):
            text += " "  # <cp> is a control character
        elif tag in _AROUND_TEXT:
            is_deleted = "deleted" in child.get("mtype", "") or child.get("tctype") == "del"
            text += "" if is_deleted else _text(name, child, codes, depth + 1)
        elif tag not in _FORMATTING:
            raise markup.refusal(name, child, f"<{tag}> is not an inline element of XLIFF")
        text += child.tail or ""
    return text


def _segments(unit: Element) -> Iterator[tuple[Element | None, Element | None]]:
    """Each sentence's source and target."""
    if unit.find("{*}source") is None:
        for segment in unit.iterfind("{*}segment"):
            yield segment.find("{*}source"), segment.find("{*}target")
        return
    sources, targets = (
        {mark.get("mid"): mark for mark in unit.iterfind(f"{{*}}{side}//{{*}}mrk[@mtype='seg']")}
        for side in ("seg-source", "target")
    )
    if sources and targets:
        yield from ((source, targets.get(key)) for key, source in sources.items())
    else:
        yield unit.find("{*}source"), unit.find("{*}target")


def _inherited(element: Element, *keys: str) -> str | None:
    values = (each.get(key) for each in (element, *element.iterancestors()) for key in keys)
    return next(filter(None, values), None)


def _order(tags: Sequence[str | None], langs: Sequence[str]) -> int | None:
    """1 if the source is the first language, -1 if it is the second. An absent tag fits any."""

    def merit(step: int) -> int:
        fits = [fit(tag, lang) if tag else 1 for tag, lang in zip(tags, langs[::step], strict=True)]
        return sum(fits) if all(fits) else 0

    return max((1, -1), key=merit) if merit(1) or merit(-1) else None


def xliff_rows(text: Text, langs: Sequence[str]) -> Iterator[Row]:
    """A row for each segment, which is blank unless it is translated between the languages."""
    skipped, has_rows = Counter[str](), False
    for unit in markup.elements(text, "trans-unit", "unit"):
        codes = {data.get("id"): data.text or "" for data in unit.iterfind("{*}originalData/*")}
        for source, target in _segments(unit):
            if source is None or target is None:
                source = target = unit
                texts: tuple[str, ...] = ("", "")
            else:
                texts = (_text(text.name, source, codes), _text(text.name, target, codes))
            tags = [
                _inherited(source, "source-language", "srcLang") or source.get(LANG),
                _inherited(target, "target-language", "trgLang") or target.get(LANG),
            ]
            state = _inherited(target, "state")
            if not (order := _order(tags, langs)):
                skipped[f"from {tags[0]} into {tags[1]}"[:60] if len(skipped) < 20 else "more"] += 1
            elif _inherited(unit, "translate") == "no":
                skipped["marked as not to be translated"] += 1
            elif not texts[1].strip() or (state in _UNTRANSLATED and texts[0] == texts[1]):
                skipped["without a translation"] += 1
            else:
                has_rows = True
                yield markup.unit_row(text.name, unit, texts[::order])
                continue
            yield ("", "")
    if not has_rows:
        found = "; ".join(f"{count:,} {why}" for why, count in skipped.items()) or "none"
        both = " and ".join(langs)
        raise CasemtError(f"{text.name} has no unit in both {both}. Its units: {found}.")
    markup.report(text.name, skipped)
