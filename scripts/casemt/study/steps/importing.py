"""Copying a model that was trained elsewhere into the study."""

from pathlib import Path

from casemt.data.formats.opening import is_url
from casemt.data.sets import Set
from casemt.data.sources.download import Downloader
from casemt.errors import CasemtError
from casemt.io.files import atomic, atomic_folder, write_json, write_text
from casemt.io.layout import Layout
from casemt.study.systems import Imported
from casemt.text.languages import langs_of
from casemt.translators.imported import huggingface
from casemt.translators.imported.opening import opened


def _locate(origin: Imported, downloader: Downloader, layout: Layout) -> Path:
    """Return a model's path. A study keeps to the revision that it first got from the hub."""
    if is_url(origin.location):
        return downloader.verified(origin.location)[0]
    if not origin.location.startswith(huggingface.PREFIX):
        return Path(origin.location)
    pin = origin.revision_file(layout)
    revision = pin.read_text().strip() if pin.exists() else None
    folder = huggingface.download(origin.location, revision, downloader.offline)
    write_text(pin, f"{folder.name}\n")
    return folder


def import_model(
    imported: Imported,
    direction: str,
    texts: Path,
    downloader: Downloader,
    layout: Layout,
    method: Path,
    model: Path,
    search: Path,
) -> None:
    path = _locate(imported, downloader, layout)
    with opened(path, langs_of(direction), imported.target_token) as found:
        if found.engine != "marian":
            raise CasemtError("It is converted for CTranslate2. Name the original model.")
        with atomic_folder(method) as folder, atomic(model) as file:
            found.save(folder, file, Set(texts).references()[0])
    write_json(search, found.search)
