"""The command line: its arguments, and how errors and signals end it."""

import argparse
import atexit
import gc
import importlib
import io
import logging
import os
import signal
import sys
from types import FrameType

import casemt
from casemt.errors import CasemtError, naming_what_to_install
from casemt.text.variants import ORIGINAL, VARIANTS

logger = logging.getLogger("casemt")

_RUN_SNAKEMAKE = {"run": "casemt.cli.studies", "rehearse": "casemt.cli.rehearse"}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "casemt",
        description="Find out how a translation system should handle letter case.",
        epilog="example: casemt run",
    )
    parser.add_argument("--version", action="version", version=f"casemt {casemt.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(handler: str, summary: str, example: str) -> argparse.ArgumentParser:
        name = handler.partition(".")[2]
        sub = commands.add_parser(
            name,
            help=summary,
            description=summary[0].upper() + summary[1:] + ".",
            epilog=f"example:\n  {example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        sub.set_defaults(handler=handler)
        return sub

    def config(sub: argparse.ArgumentParser) -> None:
        sub.add_argument("config", nargs="?", help="a config file or a preset (default: the demo)")

    def config_and_settings(sub: argparse.ArgumentParser) -> None:
        config(sub)
        sub.add_argument(
            "--config",
            dest="settings",
            action="extend",
            nargs="+",
            metavar="KEY=VALUE",
            help="settings over the config's, as for casemt run",
        )

    def langs(sub: argparse.ArgumentParser, meaning: str) -> None:
        sub.add_argument("--langs", nargs=2, required=True, metavar="L", help=meaning)

    def restorer_options(sub: argparse.ArgumentParser, can_combine: bool = True) -> None:
        add = sub.add_argument_group("options of the restorer").add_argument
        add("--terms", metavar="FILE", help="your spellings, one on each line: iPad Pro")
        add("--protect", action="append", default=[], metavar="REGEX", help="never change these")
        add("--only-capitals", action="store_true", help="change only lines in ALL CAPS")
        add(
            "--emphasis",
            action="store_true",
            help="a few words in capitals are shouted, as in chat",
        )
        add("--encoder", metavar="DIR", help="a copy of XLM-R, in place of the Hugging Face hub's")
        if can_combine:
            add("--pretrained", action="store_true", help="add the pretrained one to a fitted one")

    def timeout(sub: argparse.ArgumentParser) -> None:
        meaning = (
            "stop the command if it owes a line for so long (default: %(default)s; 0: no limit)"
        )
        sub.add_argument("--timeout", type=float, default=3600, metavar="SECONDS", help=meaning)

    sub = command("studies.init", "write a commented config to start from", "casemt init my-study")
    sub.add_argument("folder", metavar="DIR")
    sub.add_argument("--from", dest="preset", metavar="PRESET", help="copy a preset: jain2023")

    example = "casemt estimate jain2023"
    sub = command(
        "studies.estimate", "show the downloads, disk and hours that a study needs", example
    )
    config_and_settings(sub)
    sub.add_argument("--json", action="store_true", help="print JSON")

    example = "casemt rehearse jain2023 --workflow-profile profiles/gpu"
    sub = command("rehearse.rehearse", "run a study in miniature, to find faults early", example)
    config(sub)
    sub.add_argument("options", nargs="*", metavar="...", help="Snakemake's options")

    sub = command("studies.run", "run a study in this folder", "casemt run config.yaml --cores 4")
    config(sub)
    sub.add_argument("options", nargs="*", metavar="...", help="Snakemake's options and targets")

    sub = command("studies.status", "show how far a study is", "casemt status config.yaml --tables")
    config_and_settings(sub)
    sub.add_argument("--tables", action="store_true", help="report on what has finished so far")

    sub = command("studies.urls", "list the URLs that a study needs", "casemt urls jain2023")
    config_and_settings(sub)

    sub = command("studies.tables", "make tables from scores", "casemt tables results/demo out")
    sub.add_argument(
        "studies",
        nargs="+",
        metavar="DIR",
        help="a folder with a scores.tsv, or a paper's preset; several are shown side by side",
    )
    sub.add_argument("out", metavar="OUT", help="a folder for tables/, plots/ and report.html")

    example = "casemt read --langs en de train.en.gz train.de.gz | head"
    sub = command("texts.read", "print a corpus as the workflow reads it", example)
    langs(sub, "the languages of the two files, or of the first two columns")
    sub.add_argument("files", nargs="*", metavar="FILE", help="one for each side, or one of both")
    sub.add_argument("--encoding", metavar="NAME", help="for text that is not Unicode: cp1252")
    sub.add_argument(
        "--columns",
        nargs="+",
        metavar="L",
        help="the language of each column of a table, and - for any other column: - en de",
    )

    example = "casemt variant upper --lang tr < test.tr"
    sub = command("texts.variant", "filter: make a case variant", example)
    sub.add_argument("variant", choices=[name for name in VARIANTS if name != ORIGINAL])
    sub.add_argument("--lang", required=True, metavar="L")
    sub.add_argument(
        "--keep-placeholders", action="store_true", help="leave {name}, %%s, markup and URLs alone"
    )

    example = "casemt fit relative train.en train.de --langs en de --vocab-size 8000 --out model"
    sub = command("texts.fit", "fit a method, or a restorer, on text files", example)
    sub.add_argument("method", metavar="METHOD", help="a method's name, or restore")
    sub.add_argument("src", metavar="SRC")
    sub.add_argument("tgt", nargs="?", metavar="TGT", help="a restorer can do without")
    langs(sub, "the source and the target language")
    sub.add_argument("--vocab-size", type=int, default=4000, metavar="N", help="default: 4000")
    sub.add_argument("--tokenizer", default="none", help="none (default), moses or moses-wmt")
    sub.add_argument(
        "--segmenter", default="spm-unigram", help="spm-unigram (default), spm-bpe or subword-nmt"
    )
    sub.add_argument(
        "--truecase-models", nargs=2, metavar="FILE", help="for truecase: Moses models to use"
    )
    sub.add_argument("--out", required=True, metavar="DIR")

    for name, summary in (("encode", "text to model input"), ("decode", "model output to text")):
        sub = command(f"texts.{name}", f"filter: {summary}", f"casemt {name} model --side src < in")
        sub.add_argument("folder", metavar="DIR", help="a fitted method")
        sub.add_argument("--side", required=True, choices=["src", "tgt"])
        sub.add_argument("--no-subwords", action="store_true", help="the case scheme alone")

    example = "casemt score output.de --ref a.de --ref b.de --lang de"
    sub = command("texts.score", "print BLEU, chrF and case accuracy as JSON", example)
    sub.add_argument("hypotheses", metavar="HYP")
    sub.add_argument("--ref", action="append", required=True, metavar="FILE")
    sub.add_argument("--lang", required=True, metavar="L", help="the target language")
    sub.add_argument("--tokenizer", metavar="NAME", help="sacreBLEU's (default: by the script)")

    example = "casemt translate results/demo/export/en-de/relative+aug/seed-1 < input.en"
    sub = command("translating.translate", "filter: translate with a trained model", example)
    sub.add_argument(
        "folder", metavar="MODEL", help="an export, a Marian or Hugging Face folder, or hf:NAME"
    )
    sub.add_argument("--langs", nargs=2, metavar="L", help="default: $CASEMT_SRC and $CASEMT_TGT")
    sub.add_argument("--target-token", metavar="T", help="for a model with several: >>srp_Latn<<")
    sub.add_argument("--threads", type=int, default=1, metavar="N", help="default: 1")
    sub.add_argument("--gpu", action="store_true", help="decode on a GPU")
    sub.add_argument(
        "--line-by-line", action="store_true", help="answer each line at once, without batching"
    )
    sub.add_argument("--marian-bin", metavar="PATH", help="your own 'marian' program")
    restorer_options(sub, can_combine=False)

    example = "casemt restore --langs en de -- python translate.py < input.en"
    sub = command("restoring.restore", "filter: give text its natural case", example)
    sub.add_argument("folder", nargs="?", metavar="DIR", help="a fitted restorer")
    sub.add_argument(
        "command",
        nargs="*",
        metavar="-- COMMAND",
        help="translate with this command, and put the capitals back",
    )
    sub.add_argument(
        "--langs", nargs=2, metavar="L", help="without DIR: the pretrained restorer's languages"
    )
    timeout(sub)
    restorer_options(sub)

    example = "casemt test input.en --langs en de -- python translate.py"
    sub = command("restoring.test", "test a translator on letter case, without references", example)
    sub.add_argument("source", metavar="SOURCE", help="lines of ordinary text")
    sub.add_argument("command", nargs="*", metavar="-- COMMAND", help="the translator")
    langs(sub, "the source and the target language")
    sub.add_argument(
        "--min",
        type=float,
        default=85,
        metavar="N",
        help="exit with 3 if a variant's relative agreement is lower (default: %(default)s)",
    )
    sub.add_argument(
        "--lines", type=int, default=1000, metavar="N", help="sample so many (default: 1000)"
    )
    sub.add_argument(
        "--variants",
        nargs="+",
        choices=[name for name in VARIANTS if name != ORIGINAL],
        metavar="NAME",
        help="those that decide the verdict (default: all but random)",
    )
    sub.add_argument("--json", action="store_true", help="print the result as JSON")
    sub.add_argument(
        "--restore",
        nargs="?",
        const="",
        metavar="DIR",
        help="test it behind a fitted restorer too, or without DIR behind the pretrained one",
    )
    timeout(sub)
    restorer_options(sub)

    example = "casemt convert my-system --to ctranslate2 --out my-light-system"
    sub = command("translating.convert", "make an exported system run without Marian", example)
    sub.add_argument("folder", metavar="DIR")
    sub.add_argument("--to", required=True, choices=["ctranslate2"])
    sub.add_argument("--quantize", choices=["int8"], help="smaller and faster, but a little worse")
    sub.add_argument("--out", required=True, metavar="DIR")

    example = "casemt step prepare.fit < results/demo/logs/fit/en-de/raw.json"
    sub = command("step.step", "run one job of the workflow, as its log's first line says", example)
    sub.add_argument("name", metavar="NAME")
    sub.add_argument("--threads", type=int, default=1, metavar="N")
    sub.add_argument("--gpus", type=int, default=0, metavar="N")
    return parser


def _dispatch(words: list[str]) -> None:
    # These commands hand words on as they are, which argparse cannot do.
    if words and words[0] in _RUN_SNAKEMAKE and words[1:] not in (["-h"], ["--help"]):
        getattr(importlib.import_module(_RUN_SNAKEMAKE[words[0]]), words[0])(words[1:])
        return
    has_command = words[:1] in (["restore"], ["test"]) and "--" in words
    end = words.index("--") if has_command else len(words)
    arguments = _parser().parse_args(words[:end])
    if has_command:
        arguments.command = words[end + 1 :]
        if not arguments.command:
            raise CasemtError("Name a command after --.")
    module, _, function = arguments.handler.partition(".")
    getattr(importlib.import_module(f"casemt.cli.{module}"), function)(arguments)


def _stop(number: int, _frame: FrameType | None) -> None:
    """Unwind, so that Marian can save and scratch files go. A second signal must not cut in."""
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.SIG_IGN)
    sys.exit(128 + number)


def main() -> None:
    # Looking for cycles would take an eighth of a short job, and a tenth of work on batches.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for terminals without arrows
    console = logging.StreamHandler()
    console.setLevel(logging.INFO)
    logger.addHandler(console)
    logger.setLevel(logging.DEBUG)
    logger.propagate = False
    logging.raiseExceptions = False  # a log on a full disk must not bury the real message
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:  # nohup
            signal.signal(stop, _stop)
    try:
        with naming_what_to_install():
            _dispatch(sys.argv[1:])
        if sys.stdout:
            sys.stdout.flush()
    except BrokenPipeError:  # the reader, say `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except CasemtError as error:
        logger.error("casemt: %s", error)
        sys.exit(1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        logger.error("casemt: %s%s.", place, error.strerror or error)
        sys.exit(1)
    except Exception:
        logger.exception("casemt: this is a fault in casemt itself.")
        sys.exit(1)
