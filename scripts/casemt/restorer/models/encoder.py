"""The first layers of a frozen XLM-R, run by CTranslate2 in int8."""

import ctypes
import logging
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from casemt.errors import CasemtError
from casemt.io.files import atomic_folder, cache_home, file_digest, json_digest, locked, read_json
from casemt.io.stored import seal, unsealed

logger = logging.getLogger(__name__)

HUB_NAME, REVISION = "FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089"
CONFIG, PIECES, WEIGHTS = "config.json", "sentencepiece.bpe.model", "model.safetensors"
CHECKSUMS = {
    CONFIG: "d66ed8cd4f2a93b358c245e50736fa389ed4f35c0bae7aad0b32abb20c62b579",
    PIECES: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
    WEIGHTS: "6fd4797bc397c3b8b55d6bb5740366b57e6a3ce91c04c77f22aafc0c128e6feb",
}
"""The heads were trained on these files, and give nonsense on any others."""
MANIFEST = "encoder.json"
START, END, UNKNOWN = 0, 2, 3
"""The ids of special tokens. Any other id is one more than SentencePiece's."""
LAYERS = 4
_TOKENS_AT_ONCE = 512

Floats = NDArray[np.float32]


def require_libraries() -> None:
    """Say what to install, before anything is downloaded."""
    libraries = ("ctranslate2", "huggingface_hub", "safetensors")
    if missing := [name for name in libraries if not find_spec(name)]:
        raise CasemtError(
            f"The pretrained restorer needs casemt's 'pretrained' extra: pip install "
            f"{' '.join(missing)}. A restorer from 'casemt fit restore' works without it."
        )


def locate(folder: Path | None, offline: bool = False) -> Path:
    """Return an intact converted encoder, of the user's folder or else of the hub's model."""
    require_libraries()
    if folder and (folder / MANIFEST).exists():
        with unsealed(folder / MANIFEST, "an encoder"):
            return folder
    if _is_current(converted := _conversion_of(folder), folder):
        return converted
    try:
        with locked(converted.with_suffix(".lock"), lambda: None):
            if not _is_current(converted, folder):  # otherwise another process was faster
                _convert(folder or _cached_original() or _download(offline), converted)
    except OSError as error:
        advice = "Set XDG_CACHE_HOME to a folder that you can write to, with 220 MB free"
        raise CasemtError(f"Cannot convert the encoder: {error}. {advice}.") from error
    return converted


def needs_download() -> bool:
    """Return whether the hub's model is neither converted here nor in the hub's cache."""
    return not ((_conversion_of(None) / MANIFEST).exists() or _cached_original())


def _conversion_of(folder: Path | None) -> Path:
    name = json_digest(str(folder.resolve()))[:16] if folder else "xlm-roberta-base"
    return cache_home() / "casemt" / "encoders" / name


def _stamps(folder: Path) -> dict[str, list[int]]:
    found = {name: (folder / name).stat() for name in CHECKSUMS if (folder / name).is_file()}
    return {name: [stat.st_size, stat.st_mtime_ns] for name, stat in found.items()}


def _is_current(converted: Path, original: Path | None) -> bool:
    """Return whether a conversion is whole, and of those original files that are still there."""
    with suppress(CasemtError), unsealed(converted / MANIFEST, "an encoder") as manifest:
        return not original or _stamps(original).items() <= manifest["originals"].items()
    return False


def _cached_original() -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    paths = [try_to_load_from_cache(HUB_NAME, name, revision=REVISION) for name in CHECKSUMS]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def _download(offline: bool) -> Path:
    from huggingface_hub import hf_hub_download

    if offline:
        raise CasemtError(
            f"The study is offline, and {HUB_NAME} is not in the Hugging Face cache. "
            "Name a copy of it under restorer.encoder."
        )
    logger.info("Downloading %s (1.1 GB), once.", HUB_NAME)
    try:
        paths = [hf_hub_download(HUB_NAME, name, revision=REVISION) for name in CHECKSUMS]
    except Exception as error:  # the hub's client raises those of several libraries
        raise CasemtError(
            f"Could not download {HUB_NAME}: {error}\nWithout a network, copy "
            f"{', '.join(CHECKSUMS)} into a folder, and name that folder as the encoder."
        ) from error
    return Path(paths[0]).parent


def _convert(original: Path, converted: Path) -> None:
    from casemt.restorer.models.conversion import specification

    for name, checksum in CHECKSUMS.items():
        if not (original / name).is_file():
            raise CasemtError(f"{original} is not a copy of {HUB_NAME}: it has no {name}.")
        if file_digest(original / name) != checksum:
            raise CasemtError(
                f"{original / name} is damaged, or another model's. Delete it, and fetch it again "
                f"from {HUB_NAME}, revision {REVISION[:7]}."
            )
    with atomic_folder(converted) as scratch:
        specification(original / WEIGHTS, read_json(original / CONFIG), LAYERS).save(str(scratch))
        shutil.copyfile(original / PIECES, scratch / PIECES)
        seal(scratch / MANIFEST, {"originals": _stamps(original)})


class Encoder:
    """Turns sequences of token ids into a vector for each token."""

    def __init__(self, folder: Path | None) -> None:
        self._folder, self._by_process = locate(folder), dict[int, Any]()
        self.pieces = SentencePieceProcessor(str(self._folder / PIECES))
        self._model()

    def _model(self) -> Any:
        """Return this process's model. One from before a fork has lost its threads."""
        if os.getpid() not in self._by_process:
            import ctranslate2

            model = ctranslate2.Encoder(str(self._folder), intra_threads=1)
            # It is never freed, since a forked process would wait for those threads as it exits.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(model))
            self._by_process[os.getpid()] = model
        return self._by_process[os.getpid()]

    def vectors(self, sequences: Sequence[list[int]]) -> list[Floats]:
        """Return a matrix for each sequence. Those of one length run together, without padding."""
        by_length: dict[int, list[int]] = {}
        for number, sequence in enumerate(sequences):
            by_length.setdefault(len(sequence), []).append(number)
        found: dict[int, Floats] = {}
        for length, numbers in by_length.items():
            step = max(_TOKENS_AT_ONCE // length, 1)
            for batch in (numbers[at : at + step] for at in range(0, len(numbers), step)):
                output = self._model().forward_batch([sequences[number] for number in batch])
                found.update(zip(batch, np.array(output.last_hidden_state), strict=True))
        return [found[number] for number in range(len(sequences))]


@cache
def shared_encoder(folder: Path | None) -> Encoder:
    """Return the one encoder that all restorers of this process use."""
    return Encoder(folder)
