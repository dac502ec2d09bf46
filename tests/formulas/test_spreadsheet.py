"""The spreadsheet formulas, evaluated by LibreOffice."""

import csv
import os
import random
import re
import shutil
import subprocess
from itertools import product
from xml.sax.saxutils import quoteattr

import pytest
from formula_oracles import create_value_grid

import dicewright as dw
from dicewright.formulas.catalogue import ENTRIES

pytestmark = pytest.mark.skipif(
    not shutil.which("soffice") and "CI" not in os.environ, reason="needs LibreOffice (soffice)"
)

# The msoxl prefix has a formula read by the grammar of Excel.
WORKBOOK_TEMPLATE = """<?xml version="1.0"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
 xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
 xmlns:msoxl="http://schemas.microsoft.com/office/excel/formula"
 office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
<office:body><office:spreadsheet><table:table table:name="odds">{}</table:table></office:spreadsheet></office:body>
</office:document>"""

LARGE_POOLS = (31, 2), (31, 100), (100, 6), (31, 3), (301, 7), (1000, 6)
LARGE_VALUES = {
    "n": (20, 30, 150),
    "s": (2, 20, 100),
    "t": (2, 19, 50, 310, 590),
    "k": (1, 12, 19),
    "d": (200,),
}


def generate_catalogue_cases():
    """Yield (label, the values of its cells, the spreadsheet formula, the exact value or None for #N/A)"""
    for name, entry in ENTRIES.items():
        generator = random.Random(name)
        general = dw.formula(name)
        formulas = {result.name: result.spreadsheet for result in general.results.values()}
        small = dw.formula(name, **create_value_grid(entry)).rows
        large = dw.formula(name, **{v: LARGE_VALUES.get(v, (3, 9)) for v in general.cells}).rows
        for row in generator.sample(small, min(30, len(small))) + generator.sample(
            large, min(20, len(large))
        ):
            for result in row.results.values():
                if formula := formulas[result.name]:
                    too_rare = "PI()" in formula and row.given["n"] > 30 and 0 < result.value < 1e-9
                    too_many_kept = (
                        name.startswith("keep-")
                        and result.is_chance
                        and row.given["k"] > 12
                        and 0 < result.value != 1
                    )
                    expected = None if too_rare or too_many_kept else result.value
                    yield f"{name} {result.name}", list(row.given.values()), formula, expected
        yield f"{name} outside", [0] * len(general.cells), general.spreadsheet or "=NA()", None
        for given in range(1, len(entry.example) + 1):
            values = list(entry.example.items())
            partial, complete = dw.formula(name, **dict(values[:given])), dw.formula(name, **entry.example)
            for result in partial.results.values():
                if result.spreadsheet:
                    cells = [value for _, value in values[given:]]
                    yield f"{name} {partial.given}", cells, result.spreadsheet, complete[result.name].value


def generate_polynomial_cases():
    """The longest polynomials that are offered, with so few sides that their terms cancel the most."""
    sides = [1, 2, 3, 100]
    tables = [
        dw.derive(text, N=sides)
        for text in ("24dNkh12", "12dNkh1 > 12dNkh1", "12dN > 12dN", "dN > N/2", "2 - dN*dN")
    ]
    tables += [dw.formula("ties-next-highest", x=14, y=10, s=sides), dw.formula("lowest-mean", n=24, s=sides)]
    for table in tables:
        for row in table.rows:
            *_, count = row.given.values()
            in_range = all(condition.subs(row.given) for condition in table.domain)
            yield table.title, [count], table.spreadsheet, row.value if in_range else None


def generate_piecewise_cases():
    texts = (
        "3d6>=N",
        "d20+floor(N/2)>=15",
        "Nd20kh3",
        "Nd4kh2>=7",
        "d6/N",
        "(Nd6)>=20",
        "(10d6)<N",
        "(d4!)>=N",
        "Nd3dl1>=52",
        "(20d20kh10)>=N+100",
        "(100d6)>=N+330",
        "count(Nd10>=8)>=12",
    )
    for text in texts:
        table = dw.derive(text, N=[*range(-12, 40, 3), 1, 2])
        values = {row.given["N"]: row.value for row in table.rows}
        yield from ((text, [n], table.spreadsheet, values.get(n)) for n in (*range(-12, 40, 3), 1, 2))


def generate_large_pool_cases():
    """Totals from four standard deviations below the middle to four above."""
    for name, (n, s) in product(("sum-equals", "sum-at-most", "sum-at-least"), LARGE_POOLS):
        formula, sd = dw.formula(name).spreadsheet, (n * (s * s - 1) / 12) ** 0.5
        for deviations in -4, -1, 0, 2, 4:
            t = round(n * (s + 1) / 2 + deviations * sd)
            yield name, [n, s, t], formula, dw.formula(name, n=n, s=s, t=t).value
    for name in "average-at-least", "average-rounded-at-least", "average-rounded-up-at-least":
        yield name, [41, 20, 11], dw.formula(name).spreadsheet, dw.formula(name, n=41, s=20, t=11).value
    yield "one side", [40, 1, 40], dw.formula("sum-equals").spreadsheet, 1
    yield "given", [350], dw.formula("sum-equals", n=100, s=6).spreadsheet, dw.odds("100d6")[350]


def test_a_polynomial_too_long_for_a_spreadsheet_is_not_offered():
    assert dw.derive("40dNkh1").spreadsheet is None


def calculate_workbook(rows, directory):
    def format_row(number, cells, formula):
        relocated = re.sub(r"\b([A-E])2\b", rf"\g<1>{number}", formula)
        values = "".join(f'<table:table-cell office:value-type="float" office:value="{v}"/>' for v in cells)
        actual = f'msoxl:=TEXT({relocated[1:]},"0.00000000000000E+00")'
        return f"<table:table-row>{values}<table:table-cell table:formula={quoteattr(actual)}/></table:table-row>"

    workbook = directory / "odds.fods"
    workbook.write_text(
        WORKBOOK_TEMPLATE.format("".join(format_row(number, *row) for number, row in enumerate(rows, 1)))
    )
    profile = f"-env:UserInstallation={(directory / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "csv", "--outdir", directory, workbook]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    with workbook.with_suffix(".csv").open() as file:
        return [line[len(cells)] for line, (cells, _) in zip(csv.reader(file), rows, strict=True)]


def matches_expected(actual, expected):
    if expected is None or not actual[-1].isdigit() or actual.startswith("Err"):
        return expected is None and actual == "#N/A"
    return float(actual) == pytest.approx(float(expected), rel=1e-9, abs=1e-11)


def test_libreoffice_gives_the_same_values(tmp_path):
    cases = [
        *generate_catalogue_cases(),
        *generate_polynomial_cases(),
        *generate_piecewise_cases(),
        *generate_large_pool_cases(),
    ]
    actual = calculate_workbook([(cells, formula) for _, cells, formula, _ in cases], tmp_path)
    mismatches = [
        (label, cells, text)
        for (label, cells, _, expected), text in zip(cases, actual)
        if not matches_expected(text, expected)
    ]
    assert mismatches == []
