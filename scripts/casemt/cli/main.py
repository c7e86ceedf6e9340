"""The command line: its arguments, and how errors and signals end it."""

import argparse
import importlib
import io
import logging
import os
import signal
import sys
from types import FrameType

import casemt
from casemt.errors import CasemtError
from casemt.text.variants import ORIGINAL, VARIANTS

logger = logging.getLogger("casemt")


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

    def langs(sub: argparse.ArgumentParser, meaning: str) -> None:
        sub.add_argument("--langs", nargs=2, required=True, metavar="L", help=meaning)

    sub = command("studies.init", "write a commented config to start from", "casemt init my-study")
    sub.add_argument("folder", metavar="DIR")

    sub = command("studies.run", "run a study in this folder", "casemt run config.yaml --cores 4")
    config(sub)
    sub.add_argument("options", nargs="*", metavar="...", help="Snakemake's options and targets")

    sub = command("studies.status", "show how far a study is", "casemt status config.yaml --tables")
    config(sub)
    sub.add_argument("--tables", action="store_true", help="report on what has finished so far")

    sub = command("studies.urls", "list the URLs that a study needs", "casemt urls jain2023")
    config(sub)

    sub = command("studies.tables", "make tables from scores", "casemt tables results/demo out")
    sub.add_argument("study", metavar="DIR", help="a folder with a scores.tsv, or a paper's preset")
    sub.add_argument("out", metavar="OUT", help="a folder for tables/, plots/ and report.html")

    example = "casemt read --langs en de train.en.gz train.de.gz | head"
    sub = command("texts.read", "print a corpus as the workflow reads it", example)
    langs(sub, "the languages of the two files, or of the first two columns")
    sub.add_argument("files", nargs="+", metavar="FILE", help="one for each side, or one of both")
    sub.add_argument("--encoding", metavar="NAME", help="for text that is not Unicode: cp1252")

    example = "casemt variant upper --lang tr < test.tr"
    sub = command("texts.variant", "filter: make a case variant", example)
    sub.add_argument("variant", choices=[name for name in VARIANTS if name != ORIGINAL])
    sub.add_argument("--lang", required=True, metavar="L")

    example = "casemt fit relative train.en train.de --langs en de --vocab-size 8000 --out model"
    sub = command("texts.fit", "fit a method on two text files", example)
    sub.add_argument("method", metavar="METHOD")
    sub.add_argument("src", metavar="SRC")
    sub.add_argument("tgt", metavar="TGT")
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

    example = "casemt translate results/demo/export/en-de/relative+aug/seed-1 < input.en"
    sub = command("texts.translate", "filter: translate with an exported system", example)
    sub.add_argument("folder", metavar="DIR")
    sub.add_argument("--threads", type=int, default=1, metavar="N", help="default: 1")
    sub.add_argument("--gpu", action="store_true", help="decode on a GPU")
    sub.add_argument(
        "--line-by-line", action="store_true", help="answer each line at once, without batching"
    )
    sub.add_argument("--marian-bin", metavar="PATH", help="your own 'marian' program")

    sub = command("step.step", "run one job of the workflow", "casemt step sources.read --help")
    sub.add_argument("name", metavar="NAME", help="as on the first line of the job's log")
    return parser


def _dispatch(words: list[str]) -> None:
    # These two hand their words on as they are, which argparse cannot do.
    is_plain_help = words[1:] in (["-h"], ["--help"])
    if words[:1] == ["run"] and not is_plain_help:
        return importlib.import_module("casemt.cli.studies").run(words[1:])  # type: ignore[no-any-return]
    if words[:1] == ["step"] and words[1:] and not is_plain_help:
        return importlib.import_module("casemt.cli.step").run_step(words[1], words[2:])  # type: ignore[no-any-return]
    arguments = _parser().parse_args(words)
    module, _, function = arguments.handler.partition(".")
    getattr(importlib.import_module(f"casemt.cli.{module}"), function)(arguments)
    return None


def _stop(number: int, _frame: FrameType | None) -> None:
    """Unwind, so that Marian can save and scratch files go. A second signal must not cut in."""
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.SIG_IGN)
    sys.exit(128 + number)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for terminals without arrows
    console = logging.StreamHandler()
    console.setLevel(logging.INFO)
    logger.addHandler(console)
    logger.setLevel(logging.DEBUG)
    logger.propagate = False
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:  # nohup
            signal.signal(stop, _stop)
    try:
        _dispatch(sys.argv[1:])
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
