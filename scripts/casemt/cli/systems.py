"""The commands that run or convert a system, outside any study."""

import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

import casemt
from casemt.cli.texts import input_lines, print_lines
from casemt.engines.converting import convert_to_ctranslate2
from casemt.engines.exported import open_restorer
from casemt.engines.outside import CommandEngine
from casemt.engines.restoring import RestoringEngine
from casemt.errors import CasemtError


def _print_at_once(lines: Iterable[str]) -> None:
    for line in lines:
        print_lines([line])
        sys.stdout.buffer.flush()


def translate(arguments: Namespace) -> None:
    try:
        translations = casemt.translate(
            arguments.folder,
            input_lines(),
            threads=arguments.threads,
            gpu=arguments.gpu,
            marian_bin=arguments.marian_bin,
            line_by_line=arguments.line_by_line or sys.stdin.isatty(),
        )
        _print_at_once(translations)
    except CasemtError as error:  # the config and the API call it by one name, and this by another
        raise CasemtError(str(error).replace("with marian_bin", "with --marian-bin")) from error


def restore(arguments: Namespace) -> None:
    if arguments.command:
        restorer = open_restorer(Path(arguments.folder))
        engine = RestoringEngine(restorer, CommandEngine(arguments.command, restorer.langs))
        _print_at_once(translation.text for translation in engine.stream(input_lines()))
    else:
        _print_at_once(casemt.restore(arguments.folder, input_lines()))


def convert(arguments: Namespace) -> None:
    convert_to_ctranslate2(Path(arguments.folder), arguments.quantize, Path(arguments.out))
