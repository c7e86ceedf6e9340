"""One job of the workflow: what it does, and what it is made of."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python


def _jobs_in(value: Any) -> Iterator["Job"]:
    if isinstance(value, Job):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _jobs_in(item)


def _plain(value: Any) -> Any:
    """A value as JSON has it. A job stands for its first output."""
    if isinstance(value, Job):
        return str(value.outputs[0])
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_defaults=True)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else to_jsonable_python(value)


@dataclass(frozen=True, eq=False)
class Job:
    step: str
    """The function of `casemt.steps` that does it."""
    outputs: Sequence[Path]
    """The step gets the first as `out`."""
    settings: dict[str, Any]
    """The step's arguments that decide its result. Other jobs among them are inputs."""
    local: dict[str, Any] = field(default_factory=dict)
    """Its other arguments, whose change redoes nothing."""
    after: Sequence["Job"] = ()
    """Further inputs, which the step finds by the layout or only waits for."""
    watched: Sequence[str] = ()
    """The paths and URLs that it reads outside the results folder."""
    code: str = ""
    """A digest of code that decides its result and may change without a new version."""
    name: str = ""

    @cached_property
    def inputs(self) -> list["Job"]:
        return list(dict.fromkeys([*_jobs_in(self.settings), *self.after]))

    @cached_property
    def made_of(self) -> dict[str, Any]:
        """Everything but its inputs' content that decides its result."""
        return {"step": self.step, "code": self.code, "settings": _plain(self.settings)}

    def order(self, shared: Mapping[str, Any]) -> dict[str, Any]:
        """All that `casemt step` needs to do it and to record it."""
        return {
            "name": self.name,
            "made_of": self.made_of,
            "local": _plain(self.local),
            "inputs": [job.name for job in self.inputs],
            "outputs": list(map(str, self.outputs)),
            "watched": list(self.watched),
            **_plain(dict(shared)),
        }


def job_name(rule: str, wildcards: Mapping[str, object]) -> str:
    """A name such as `train/en-de/raw/seed-1`, which its log and its record have."""
    parts = (f"seed-{value}" if key == "seed" else str(value) for key, value in wildcards.items())
    return "/".join([rule, *parts])
