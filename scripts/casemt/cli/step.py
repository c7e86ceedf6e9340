"""`casemt step`: does one job with a function of `casemt.steps`, and records how it went."""

import errno
import importlib.util
import json
import logging
import os
import shlex
import signal
import sys
import tempfile
import threading
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from casemt.config.packaged import RUN_PID
from casemt.errors import CasemtError, Interrupted
from casemt.io.files import write_json
from casemt.machine.disks import describe_disk, full_disks
from casemt.runtime.records import Records
from casemt.sources.download import Downloader
from casemt.study.layout import Layout

logger = logging.getLogger("casemt")


def _function(name: str) -> Callable[..., list[str] | None]:
    module, _, function = name.partition(".")
    path = f"casemt.steps.{module}"
    is_module = module.isidentifier() and importlib.util.find_spec(path)
    found = getattr(importlib.import_module(path), function, None) if is_module else None
    if getattr(found, "__module__", None) != path or not callable(found):
        raise CasemtError(
            f"There is no step '{name}'. The first line of a job's log names its own."
        )
    return found  # type: ignore[no-any-return]


def _read_order(name: str) -> dict[str, Any]:
    with suppress(ValueError, LookupError, TypeError):
        order = {} if sys.stdin.isatty() else json.load(sys.stdin.buffer)
        if order["made_of"]["step"] == name:
            return dict(order)
    raise CasemtError(f"{name} reads its job from standard input: see the job's log's first line.")


def _stop_with(pid: int) -> None:
    time.sleep(1)  # most jobs have ended by then, and are spared the import
    import psutil

    try:
        run = psutil.Process(pid)
        while run.is_running() and run.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    except psutil.NoSuchProcess:
        pass
    os.kill(os.getpid(), signal.SIGTERM)


def _start_log(layout: Layout, order: dict[str, Any]) -> None:
    """Begin the job's log with the command that does the job again."""
    saved = layout.order(order["name"])
    write_json(saved, order)
    handler = logging.FileHandler(layout.log(order["name"]), "w", encoding="utf-8")
    handler.setFormatter(logging.Formatter("[%(asctime)s] %(message)s"))
    logger.addHandler(handler)
    logger.debug("casemt %s < %s", shlex.join(sys.argv[1:]), shlex.quote(str(saved)))


def _arguments(function: Callable[..., Any], given: dict[str, Any], ready: dict[str, Any]) -> Any:
    """A step's arguments: from the order, as its annotations have them, or those at hand."""
    return {
        name: TypeAdapter(kind).validate_python(given[name]) if name in given else ready[name]
        for name, kind in get_type_hints(function).items()
        if name in given or name in ready
    }


def cause_of(error: Exception, out: Path) -> str:
    """What went wrong. A full disk comes first, whatever the program that met it made of it."""
    disk = full_disks([out, Path(tempfile.gettempdir())])
    if isinstance(error, OSError):
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return disk or f"{error.strerror}. {describe_disk(Path(error.filename or out))}"
        said = f"{error.filename or 'The job'}: {error.strerror or error}."
    elif isinstance(error, CasemtError):
        said = str(error)
    else:
        said = f"This is a fault in casemt itself, or in a plug-in: {error!r}"
    return said if not disk or "MB free" in said else f"{disk} {said}"


def step(arguments: Namespace) -> None:
    function, order = _function(arguments.name), _read_order(arguments.name)
    layout, name = Layout(Path(order["root"])), order["name"]
    downloader = TypeAdapter(Downloader).validate_python(order["downloader"])
    records, outputs = Records(layout, downloader), list(map(Path, order["outputs"]))
    at_hand = {
        "threads": arguments.threads,
        "gpus": arguments.gpus,
        "marian_bin": order["marian_bin"],
        "layout": layout,
        "downloader": downloader,
        "digests": records.digests,
        "out": outputs[0],
    }
    if pid := os.environ.get(RUN_PID):
        threading.Thread(target=_stop_with, args=[int(pid)], daemon=True).start()
    record = None
    try:
        _start_log(layout, order)
        record = records.begin(name, order["made_of"], order["inputs"], order["watched"])
        given = order["made_of"]["settings"] | order["local"]
        also_read = function(**_arguments(function, given, at_hand))
        records.finish(name, record, outputs, also_read or [])
    except Interrupted:
        raise
    except Exception as error:
        logger.debug("The job failed here:", exc_info=not isinstance(error, CasemtError))
        cause = cause_of(error, outputs[0])
        if record:
            with suppress(OSError):
                records.fail(name, record, cause)
        raise CasemtError(cause) from error
