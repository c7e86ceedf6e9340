"""`casemt step`: runs one function of `casemt.steps`, with a flag for each of its parameters."""

import argparse
import importlib
import logging
import os
import shlex
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from casemt.errors import CasemtError
from casemt.experiment.packaged import RUN_PID


def _add_flag(parser: argparse.ArgumentParser, name: str, kind: Any) -> None:
    """Paths, numbers and text are given plainly, and anything else as JSON."""
    flag = "--" + name.replace("_", "-")
    if kind == list[Path]:
        parser.add_argument(flag, type=Path, nargs="*", required=True)
    elif kind == Path | None:
        parser.add_argument(flag, type=Path, nargs="?")
    else:
        convert = kind if kind in (Path, int, str) else TypeAdapter(kind).validate_json
        parser.add_argument(flag, type=convert, required=True)


def _stop_with(pid: int) -> None:
    import psutil

    try:
        run = psutil.Process(pid)
        while run.is_running() and run.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    except psutil.NoSuchProcess:
        pass
    os.kill(os.getpid(), signal.SIGTERM)


def _log_to(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    handler = logging.FileHandler(path, "w", encoding="utf-8")
    handler.setFormatter(logging.Formatter("[%(asctime)s] %(message)s"))
    logging.getLogger("casemt").addHandler(handler)
    logging.getLogger("casemt").debug("casemt %s", shlex.join(sys.argv[1:]))


def run_step(name: str, words: list[str]) -> None:
    module, _, function_name = name.partition(".")
    try:
        function = getattr(importlib.import_module(f"casemt.steps.{module}"), function_name)
    except AttributeError:
        raise CasemtError(f"There is no step '{name}'.") from None
    parser = argparse.ArgumentParser(f"casemt step {name}", description=function.__doc__)
    parser.add_argument("--log", type=Path)
    for parameter, kind in get_type_hints(function).items():
        if parameter != "return":
            _add_flag(parser, parameter, kind)
    arguments = vars(parser.parse_args(words))
    if log := arguments.pop("log"):
        _log_to(log)
    if pid := os.environ.get(RUN_PID):
        threading.Thread(target=_stop_with, args=[int(pid)], daemon=True).start()
    function(**arguments)
