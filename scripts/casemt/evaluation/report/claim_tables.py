"""The tables that say whether the papers' claims hold."""

import math
import textwrap
from collections import Counter
from functools import cache

from casemt.evaluation.analysis.claims import FAILS, HOLDS, UNDECIDED, Claim, read_claims
from casemt.evaluation.analysis.results import Results, View
from casemt.evaluation.analysis.wording import listed
from casemt.evaluation.report.building import new_table
from casemt.evaluation.report.render import WIDTH
from casemt.evaluation.report.table import MISSING, Cell, Key, Table, number
from casemt.io.layout import PUBLISHED

_PAPER, _HERE = "In the paper", "Measured"
_NOTE = (
    "A gap is from the comparison that is worst for the claim, in the paper from the same "
    "directions if it has them. The noise joins the test set's 95% interval with two standard "
    "errors over seeds and timings. It is unknown if a timing was disturbed, no model translates, "
    "or the set is in training. A claim is undecided if its bound lies within the noise."
)


@cache
def papers() -> dict[str, Results]:
    """Return each paper's own figures by the name of its preset, the latest paper first."""
    folders = sorted((path.parent for path in PUBLISHED.glob("*/claims.yaml")), reverse=True)
    return {folder.name: Results.load(folder) for folder in folders}


def _counterparts(claim: Claim, views: list[View], paper: Results) -> list[View]:
    """Return the paper's figures for the same sets, or else the same directions, or else all."""
    theirs = list(filter(claim.gaps, paper.views))
    titles, directions = {view.title for view in views}, {view.direction for view in views}
    same_sets = [view for view in theirs if view.title in titles]
    return same_sets or [view for view in theirs if view.direction in directions] or theirs


def _put(table: Table, row: Key, claim: Claim, views: list[View], paper: Results) -> None:
    own = [] if views[0].results.citation else views
    for group, judged in ((_PAPER, _counterparts(claim, views, paper)), (_HERE, own)):
        if gap := claim.deciding_gap(judged):
            form = ".0f" if claim.unit else ".1f"
            noise = number(gap.noise or None, form, claim.unit)
            table.put(row, (group, "Gap"), number(gap.value, f"+{form}", claim.unit))
            table.put(row, (group, "Noise"), noise if gap.noise < math.inf else Cell("unknown"))
            table.put(row, (group, "Verdict"), Cell(claim.verdict(gap)))


def _not_borne_out(claim: Claim, views: list[View]) -> list[str]:
    """Return a note on where a claim fails in its paper's own figures, if it does."""
    if not (gap := claim.deciding_gap(views)) or claim.verdict(gap) != FAILS:
        return []
    failed = [view.title for view in views if FAILS in map(claim.verdict, claim.gaps(view))]
    return [f"The paper's own figures for {'; '.join(failed)} do not bear this out: {claim.says}"]


def claim_tables(results: Results) -> list[Table]:
    """Return the claims that the study has the scores for, and if it has several sets, by set."""
    main = new_table(results, "claims", "The papers' claims", ("Claim", "Test"))
    by_set = new_table(results, "claims-by-set", "The papers' claims on each set", ("Claim", "Set"))
    notes, cited = [_NOTE], []
    for paper in papers().values():
        for claim in read_claims(paper.folder):
            if views := list(filter(claim.gaps, results.views)):
                says = f"{paper.study['authors'].split()[-1]}: {claim.says}"
                _put(main, (says, claim.test), claim, views, paper)
                notes += _not_borne_out(claim, _counterparts(claim, views, paper))
                cited.append(paper.study["authors"])
                for view in views if len(results.views) > 1 else []:
                    _put(by_set, (says, view.title), claim, [view], paper)
    if not cited:
        return []
    if results.has_one_seed(results.views):
        notes.insert(1, "With one seed, the noise leaves out the luck of training.")
    main.title = f"The claims of {listed(cited)}"
    main.notes[:0], by_set.notes[:0] = notes, [_NOTE]
    main.has_prose = by_set.has_prose = True
    return [table for table in (main, by_set) if table.rows]


def claims_counted(table: Table) -> str:
    """Return one sentence on a table of claims."""
    counts = Counter(row.get((_HERE, "Verdict"), MISSING).text for row in table.rows.values())
    return (
        f"The papers' claims: {counts[HOLDS]} hold, {counts[FAILS]} fail, "
        f"{counts[UNDECIDED]} undecided. See the table '{table.name}'."
    )


def claims_as_text(table: Table) -> str:
    """Return a table of claims for the terminal, where its sentences would not fit a grid."""
    lines = textwrap.wrap(table.caption, WIDTH)
    for (says, test), row in table.rows.items():
        theirs = f"{row[_PAPER, 'Gap'].text} ({row[_PAPER, 'Verdict'].text})"
        figures = f"In the paper {theirs}"
        if (_HERE, "Gap") in row:
            noise = "" if row[_HERE, "Noise"] == MISSING else f" (noise {row[_HERE, 'Noise'].text})"
            figures += f", measured {row[_HERE, 'Gap'].text}{noise}"
        verdict = row.get((_HERE, "Verdict"), row[_PAPER, "Verdict"]).text
        lines.append(f"{verdict:<11}{says}")
        lines += [" " * 11 + line for line in textwrap.wrap(f"{test}. {figures}.", WIDTH - 11)]
    return "\n".join([*lines, *textwrap.wrap(" ".join(table.notes), WIDTH)]) + "\n"
