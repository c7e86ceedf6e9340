"""The defaults that a study began with, which it keeps so that an upgrade retrains nothing."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from casemt.io.files import read_json, require_writable, write_json

_FILE = "defaults.json"
_SYSTEMS_UP_TO_FORMAT_2 = ["raw", "raw+aug", "marker+aug", "relative+aug"]


@dataclass(frozen=True)
class KeptDefaults:
    """Where a study differs from a new one with the same config. A new study keeps nothing."""

    systems: list[str] | None = None
    """Its systems, if the config lists none."""
    plainly_augmented: list[str] = field(default_factory=list)
    """The models, as DIRECTION/NAME, that began before methods had augmentation of their own."""

    @classmethod
    def of_study(cls, root: Path) -> Self:
        if (root / _FILE).exists():
            return cls(**read_json(root / _FILE))
        # Only earlier releases prepared models without leaving that file.
        folders = [*root.glob("prepared/*/*"), *root.glob("runs/*/*")]
        models = sorted({f"{folder.parent.name}/{folder.name}" for folder in folders})
        return cls(_SYSTEMS_UP_TO_FORMAT_2, models) if models else cls()

    def save(self, root: Path) -> None:
        if not (root / _FILE).exists():
            require_writable(root)
            write_json(root / _FILE, asdict(self))
