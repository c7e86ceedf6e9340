"""The commands that run or convert a system, outside any study."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import casemt
from casemt.cli.texts import input_lines, print_lines
from casemt.engines.converting import convert_to_ctranslate2
from casemt.engines.outside import SOURCE_VARIABLE, TARGET_VARIABLE, CommandEngine
from casemt.engines.restorer import language_pair, load_restorer
from casemt.engines.restoring import RestoringEngine
from casemt.errors import CasemtError
from casemt.restoring.restorer import Langs, Restorer
from casemt.restoring.terms import Options
from casemt.text.case import language_code

_DOES_NOT_HOLD = 3  # an exit status; 1 is an error, and 2 a mistake in the arguments


def _print_at_once(lines: Iterable[str]) -> None:
    for line in lines:
        print_lines([line])
        sys.stdout.buffer.flush()


def translate(arguments: Namespace) -> None:
    try:
        translations = casemt.translate(
            arguments.folder,
            input_lines(mends_bytes=True),
            threads=arguments.threads,
            gpu=arguments.gpu,
            marian_bin=arguments.marian_bin,
            line_by_line=arguments.line_by_line or os.isatty(0),
            terms=Path(arguments.terms) if arguments.terms else (),
            protect=arguments.protect,
            only_capitals=arguments.only_capitals,
            encoder=arguments.encoder,
        )
        _print_at_once(translations)
    except CasemtError as error:  # the config and the API call it by one name, and this by another
        raise CasemtError(str(error).replace("with marian_bin", "with --marian-bin")) from error


def _restorer(folder: str | None, arguments: Namespace) -> Restorer:
    terms = Path(arguments.terms) if arguments.terms else ()
    options = Options.of(terms, arguments.protect, arguments.only_capitals)
    return load_restorer(folder, arguments.langs, options, arguments.pretrained, arguments.encoder)


def _command(words: list[str], langs: Langs) -> CommandEngine:
    """Return the user's command. If the user has set its languages' variables, they stay."""
    own = {name: os.environ.get(name, "") for name in (SOURCE_VARIABLE, TARGET_VARIABLE)}
    return CommandEngine(words, langs, environment={k: v for k, v in own.items() if v})


def restore(arguments: Namespace) -> None:
    if not (arguments.folder or arguments.langs):
        raise CasemtError(
            "Name a fitted restorer's folder, or give --langs for the pretrained one."
        )
    restorer, lines = _restorer(arguments.folder, arguments), input_lines(mends_bytes=True)
    if not arguments.command:
        _print_at_once(line.text for line in restorer.stream(lines))
        return
    if not arguments.langs:
        with suppress(CasemtError):  # the variable may hold a name that only the command knows
            target = language_code(os.environ.get(TARGET_VARIABLE, ""))
            restorer = restorer.with_options(Options(), target)
    engine = RestoringEngine(restorer, _command(arguments.command, restorer.langs))
    _print_at_once(translation.text for translation in engine.stream(lines))


def test(arguments: Namespace) -> None:
    from casemt.probing.agreement import probe, source_lines
    from casemt.probing.summary import as_json, as_text

    if not arguments.command:
        raise CasemtError("Name the translator's command after --.")
    if not 0 <= arguments.min <= 100:
        raise CasemtError(f"--min is a chrF from 0 to 100, not {arguments.min:g}.")
    langs = language_pair(arguments.langs)
    lines = source_lines(arguments.source, langs[0], arguments.lines)
    options = arguments.terms, arguments.protect, arguments.only_capitals, arguments.encoder
    if arguments.restore is None and (arguments.pretrained or any(options)):
        raise CasemtError("The restorer's options need --restore.")
    restorer = (
        None if arguments.restore is None else _restorer(arguments.restore or None, arguments)
    )
    results = probe(lines, langs, _command(arguments.command, langs), restorer)
    print_lines((as_json if arguments.json else as_text)(results, arguments.min).split("\n"))
    sys.stdout.flush()
    if not results[-1].holds(arguments.min):
        sys.exit(_DOES_NOT_HOLD)


def convert(arguments: Namespace) -> None:
    convert_to_ctranslate2(Path(arguments.folder), arguments.quantize, Path(arguments.out))
