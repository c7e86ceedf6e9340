"""Finds the spans whose case is part of their meaning: addresses, placeholders, markup, codes.

Every pattern starts only at the start of its token or gives up at the next such start, so that
a line of any length takes linear time.
"""

import re

OPAQUE = "\x01"
"""Stands for a span that takes the place of a word."""
INVISIBLE = "\x00"
"""Stands for markup."""


def _braces(depth: int) -> str:
    inner = f"|{_braces(depth - 1)}" if depth else ""
    return rf"\{{(?:[^{{}}]++{inner})*+\}}"


_REST = r"""(?:[.,;:!?')\]]*+[^\s<>".,;:!?')\]])*+"""  # of an address, but not a full stop after it
_MARKUP = (
    r"<!--.{0,500}?-->",
    r"<(?:[/!?] ?)?\w[^<>]*+>",
    r"< /? ?\w++ ?/?>",
    r"&#?\w++;",
    r"\[/\w++\]|\[[biu]\]|\[\w++=[^\[\]]*+\]",
    r"\\u[0-9a-fA-F]{4}|\\[nrt]",
)
_PLACEHOLDERS = (
    r"<code>[^<]*+</code>|`[^`\s][^`]*+`(?!\w)",
    rf"[$%#]?{_braces(5)}",
    r"<%[^<>]*+>|\[\[[^\[\]]*+\]\]|\[\w++\]|\$\([^()]*+\)",
    r"%[A-Za-z_]\w++%(?![A-Za-z])",
    r"(?<!\d)%(?:\(\w++\)|<\w++>|\d++\$)?[-+#]?[\d*]*+(?:\.[\d*]++)?(?:hh?|ll?|z)?[A-Za-z@]",
    r"\$[A-Za-z_]\w*+",
    r"(?<!\w)[@#][^\W\d]\w*+#?",
    r"(?<!\S)(?::[A-Za-z]\w++|--[A-Za-z][\w-]*+|-[a-z](?!\S))",
)
_ADDRESSES = (
    rf"(?<![A-Za-z])(?:[A-Za-z]{{2,12}}://|(?i:mailto|urn):\w|[A-Za-z]:\\){_REST}",
    rf"(?<![^\s(\"'=>])(?:(?:~|\.\.?)?/|\.{{0,2}}\\\\?|\*?\.(?=[a-z]))[\w.]{_REST}",
)
# A token of joined parts. `spans` decides whether it is a name, a code or ordinary words.
_JOINED = r"(?<![^\W_])(?=[^\W\d_]*+[\d_]|\w++[-+./@:]\w)\w++(?:[-+./@]\w++)*+"
_KINDS = {
    "opaque": _PLACEHOLDERS,
    "markup": _MARKUP,
    "address": _ADDRESSES,
    "joined": [_JOINED],
}
# The lookahead here, and the pattern after it, only save time.
_SPAN = re.compile(
    r"(?=[%{<&@$#/\\`\[~*.:-]|(?<![^\W_])[^\W\d_]*+(?:[\d_]|[-+./@:]\S))(?:"
    + "|".join(f"(?P<{kind}>{'|'.join(patterns)})" for kind, patterns in _KINDS.items())
    + ")"
)
_HINT = re.compile(
    r"[\d%{<&@$#_/\\`\[.:-](?:(?<![\d.:-])|(?<=[.:])\w|(?<=-)(?<!\w-)"
    r"|(?<=\d)(?:[^\W\d]|[-+]|(?<=[^\W\d].)|(?<=[-+].)))"
).search
_NAMED = re.compile(
    r"@|[^\W_]_++[^\W_]|^__"  # an e-mail address or identifier
    r"|\w\w\.[^\W\d_]{2}|(?i:\.(?:com?|org|net)\b|^localhost$)|\d(?:\.\d++){3}"  # a file or host
).search
_PATH = re.compile(rf"(?::\d++)?(?:[/?#\\]{_REST})?").match
_PARTS = re.compile(r"[^-+./_]+")
_HAS_DIGIT = re.compile(r"\d").search
_INFLECTED_NUMBER = re.compile(r"(?i)\d+(?:st|nd|rd|th|ern?|[eè]me|[ap]m)|\d+0s").fullmatch
_SHORTEST_WORD_AFTER_A_CODE = 5  # G20-Gipfel
_SHORTEST_WORD_AFTER_A_NUMBER = 3  # 10-day


def _code_length(token: str) -> int:
    """How much of a token's start is a code: all of XK-450B, and none of 10-year-old or 20th."""
    end, is_code = 0, False
    for part in _PARTS.finditer(token):
        text = part[0]
        if text.isdigit() or _INFLECTED_NUMBER(text):
            is_code = is_code or (text.isdigit() and not end and part.start() > 0)
        elif _HAS_DIGIT(text):
            is_code = True
        elif not end:
            continue
        elif is_code and len(text) >= _SHORTEST_WORD_AFTER_A_CODE:
            break
        elif not is_code:
            if len(text) >= _SHORTEST_WORD_AFTER_A_NUMBER or not text.isascii():
                break
            is_code = True
        end = part.end()
    return end if is_code else 0


def _next_match(line: str, start: int) -> re.Match[str] | None:
    """A span's first token has a hint, so the search can begin at the next token that has."""
    hint = _HINT(line, start)
    return hint and _SPAN.search(line, max(start, line.rfind(" ", start, hint.start())))


def spans(line: str) -> list[tuple[int, int, str]]:
    """The start and end of each protected span, and the character that stands for it."""
    found, end = [], 0
    while match := _next_match(line, end):
        start, end = match.span()
        if match.lastgroup != "joined":
            found.append((start, end, INVISIBLE if match.lastgroup == "markup" else OPAQUE))
        elif _NAMED(match[0]):
            end = path.end() if (path := _PATH(line, end)) else end
            found.append((start, end, OPAQUE))
        elif length := _code_length(match[0]):
            found.append((start, start + length, OPAQUE))
    return found


def masked(line: str) -> str:
    """The line at its own length, with each protected span blotted out."""
    if not (found := spans(line)):
        return line
    pieces: list[str] = []
    done = 0
    for start, end, stand_in in found:
        pieces += line[done:start], stand_in * (end - start)
        done = end
    return "".join(pieces) + line[done:]
