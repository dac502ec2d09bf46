"""CPU time to load the catalogue, to evaluate and print its slowest entries, and to derive formulas."""

from importlib import import_module
from time import process_time

import dicewright as dw

SIZES = {
    "game": {"n": 12, "s": 20, "t": 15, "k": 4, "x": 12, "y": 12, "m": 3, "d": 60, "g": 24},
    "large": {"n": 100, "s": 100, "t": 60, "k": 30, "x": 30, "y": 30, "m": 10, "d": 312, "g": 96},
}
EXPRESSIONS = (
    *("3dNkh1 > 3dNkl1", "50dNkh25", "(4dNkh3) >= 100", "3dNkh2 > 2dN", "d20+N >= 15", "(20d20kh10) >= N"),
    *("Nd6dl1", "Nd100kh3", "count(Nd10>=8) >= 20", "Nd20kh1 > Nd20kl1", "(d20!) >= N"),
)


def measure_seconds(function, *arguments):
    start_time = process_time()
    function(*arguments)
    return process_time() - start_time


def format_entry(name, sizes):
    values = {variable: sizes[variable] for variable in catalogue.ENTRIES[name].example}
    if name.startswith(("sum-", "keep-highest-")) and "t" in values:
        values["t"] = values.get("k", values["n"]) * sizes["s"] * 2 // 3
    return renderer.format_formula_text(dw.formula(name, **values))


print(f"{measure_seconds(import_module, 'sympy'):.3f} s  importing SymPy")
print(f"{measure_seconds(import_module, 'dicewright.formulas.catalogue'):.3f} s  building the catalogue")
catalogue, renderer = map(import_module, ("dicewright.formulas.catalogue", "dicewright.render.formula"))

for label, sizes in SIZES.items():
    times = {name: measure_seconds(format_entry, name, sizes) for name in catalogue.ENTRIES}
    for name in sorted(times, key=times.get)[-3:]:
        print(f"{times[name]:.3f} s  {name}, {label} size")

dw.derive("dN")
for text in EXPRESSIONS:
    print(
        f"{measure_seconds(lambda text: renderer.format_formula_text(dw.derive(text)), text):.3f} s  derive {text}"
    )
