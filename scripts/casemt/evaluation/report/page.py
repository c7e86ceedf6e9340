"""`report.html`: one file that needs nothing else."""

import base64
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import yaml

from casemt.evaluation.analysis.findings import Finding, findings
from casemt.evaluation.analysis.results import Results
from casemt.evaluation.analysis.wording import arrow, label_of
from casemt.evaluation.report.building import labels_note
from casemt.evaluation.report.several import joint_tables, unlike_sets
from casemt.evaluation.report.variant_tables import ranking_table


def _output(results: Results, row: dict[str, str]) -> dict[str, Any]:
    """Return one system's translation of a line. Earlier releases stored only its case errors."""
    return {
        "system": results.label(row["system"]),
        "text": row["translation"],
        "miscased": row["miscased"].split(),
        "failure": row.get("failure", ""),
        "score": float(row["score"]) if row.get("score") else None,
        "lostToVariant": float(row.get("lost_to_variant") or 0),
        "lostToBaseline": float(row.get("lost_to_baseline") or 0),
        "onOriginal": row.get("on_original", ""),
    }


def _sentences(results: Results, prefix: str, found: list[Finding]) -> list[dict[str, Any]]:
    """Return a study's sentences by test set, variant and line, as the page's script reads them."""
    sets: dict[tuple[str, str], Any] = {}
    for row in results.rows("sentences"):
        variants = sets.setdefault((row["direction"], row["testset"]), {})
        lines = variants.setdefault(label_of(row["variant"]), {})
        about = {"line": int(row["line"]), "source": row["source"], "reference": row["reference"]}
        outputs = lines.setdefault(row["line"], about | {"outputs": []})["outputs"]
        outputs.append(_output(results, row))
    choices = {each.ranking.views[0].direction: each.choice for each in found}
    return [
        {
            "name": f"{prefix}{arrow(direction)}, {testset}",
            "variants": [
                {"name": v, "lines": list(lines.values())} for v, lines in variants.items()
            ],
            "systems": list(map(results.label, results.systems(direction))),
            "baseline": results.label(results.baseline),
            "choice": results.label(choices.get(direction) or results.baseline),
        }
        for (direction, testset), variants in sets.items()
    ]


def _settings(study: dict[str, Any]) -> dict[str, str]:
    """Return the study's settings as YAML, by heading. Directions that agree are shown once."""

    def as_yaml(value: Any) -> str:
        return yaml.safe_dump(value, sort_keys=False, allow_unicode=True)

    directions = defaultdict(list)
    for direction, systems in study.get("settings", {}).items():
        for system, settings in systems.items():
            directions[system, as_yaml(settings)].append(arrow(direction))
    shown = {f"Settings of {s} ({', '.join(d)})": text for (s, text), d in directions.items()}
    others = {
        "shared_settings": "Settings of all systems",
        "config": "The config as it was written",
    }
    if not shown:  # earlier releases did not store the settings in force
        others["recipe"] = "The recipe, before the config's own options replace any of it"
    return shown | {heading: as_yaml(study[key]) for key, heading in others.items() if key in study}


def render_page(studies: Sequence[Results], plots: dict[str, bytes]) -> str:
    """Return the report on one study, or on several side by side."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    parts, browsed = [], []
    for results in studies:
        found, prefix = findings(results), f"{results.name}: " if len(studies) > 1 else ""
        browsed += _sentences(results, prefix, found)
        parts.append(
            {
                "prefix": prefix,
                "study": results.study,
                "caveats": results.study_caveats,
                "findings": [(finding, ranking_table(finding.ranking)) for finding in found],
                "labels": labels_note(results),
                "samples": results.rows("filter-samples"),
                "settings": _settings(results.study),
            }
        )
    return environment.get_template("page.html").render(
        name=", ".join(results.name for results in studies),
        parts=parts,
        warnings=unlike_sets(studies),
        plots=[(caption, base64.b64encode(png).decode()) for caption, png in plots.items()],
        claim_tables=joint_tables(studies, "claims"),
        score_tables=joint_tables(studies, "scores"),
        data_tables=joint_tables(studies, "data"),
        browsed=browsed,
    )
