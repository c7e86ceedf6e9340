"""`report.html`: one file that needs nothing else."""

import base64
from pathlib import Path
from typing import Any

import jinja2
import yaml

from casemt.analysis.findings import findings
from casemt.analysis.results import Results, arrow, label_of
from casemt.report.catalogue import section_tables
from casemt.report.plots import Plot
from casemt.report.variant_tables import ranking_table


def _sentences(results: Results) -> dict[str, Any]:
    """By test set, variant and line, as the page's script wants them."""
    sets: dict[str, Any] = {}
    for row in results.rows("sentences"):
        variants = sets.setdefault(f"{arrow(row['direction'])}, {row['testset']}", {})
        lines = variants.setdefault(label_of(row["variant"]), {})
        about = {"line": int(row["line"]), "source": row["source"], "reference": row["reference"]}
        outputs = lines.setdefault(row["line"], about | {"outputs": []})["outputs"]
        outputs.append([row["system"], row["translation"], row["miscased"].split()])
    return {
        "sets": [
            {"name": name, "variants": [[v, list(lines.values())] for v, lines in variants.items()]}
            for name, variants in sets.items()
        ],
        "systems": results.distinct("system"),
    }


def render_page(results: Results, plots: list[Plot]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    found = findings(results)
    settings = {key: results.study[key] for key in ("config", "recipe") if key in results.study}
    return environment.get_template("page.html").render(
        study=results.study,
        findings=[(finding, ranking_table(finding.ranking)) for finding in found],
        plots=[(plot.caption, base64.b64encode(plot.png).decode()) for plot in plots],
        score_tables=section_tables(results, "scores"),
        data_tables=section_tables(results, "data"),
        samples=results.rows("filter-samples"),
        browser=_sentences(results) | {"shown": [results.baseline, *(f.choice for f in found[:1])]},
        settings={
            k: yaml.safe_dump(v, sort_keys=False, allow_unicode=True) for k, v in settings.items()
        },
    )
