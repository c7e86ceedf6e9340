"""Asking pycld2 which language a text is in."""

_CLD2_CODES = {
    "he": ["iw"],
    "jv": ["jw"],
    "nb": ["no"],
    "no": ["no", "nn"],
    "zh": ["zh", "zh-Hant"],
}
UNKNOWN = "un"


def cld2_codes(lang: str) -> set[str]:
    """Return pycld2's codes for a language, or none if it cannot identify that language."""
    import pycld2

    known = {code for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES}
    codes = set(_CLD2_CODES.get(lang, [lang]))
    return codes if codes & known else set()


def identify(text: str) -> str:
    """Return pycld2's code for the likeliest language of a text, or `UNKNOWN`."""
    import pycld2

    try:
        _, _, found = pycld2.detect(text, isPlainText=True)
    except (pycld2.error, UnicodeError):  # unassigned, control and undecodable characters
        _, _, found = pycld2.detect("".join(filter(str.isprintable, text)), isPlainText=True)
    return str(found[0][1])
