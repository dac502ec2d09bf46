"""Seeded random Python rules, with the pools to apply them to."""

import linecache
import random

import dicewright as dw

PRELUDE = """\
import heapq
import math
from collections import Counter, defaultdict
from functools import reduce
from statistics import mean, median
from itertools import groupby, pairwise
TABLE = {1: 0, 2: 3, 3: -1, 4: 3, 5: 1, 6: 2, 8: 5, 9: 0, 10: 1}
ROW = (4, 0, 1, 1, 7, 2, 0, 3, 3, 9, 5)
def count_above(dice, threshold=2):
    return sum(1 for die in dice if die > threshold)
def find_first_gap(dice):
    previous = None
    for die in dice:
        if previous is not None and abs(previous - die) > 1:
            return die
        previous = die
    return 0
def take_best(dice, count):
    return sorted(dice, reverse=True)[:count]
def add_up(dice):
    return dice[0] + add_up(dice[1:]) if dice else 0
"""
FACE_SETS = [
    [1, 2, 3],
    [1, 2, 3, 4],
    [1, 2, 3, 4],
    [1, 2, 3, 4, 5],
    [1, 1, 2, 5],
    [1, 2, 8, 9, 10],
    [2, 3, 9],
]


class RuleGenerator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers, self.rolls, self.lists = [], [], []
        self.name_count = 0

    def choose(self, *options):
        """Return one of `options`, calling it if it is a function."""
        option = self.random.choice(options)
        return option() if callable(option) else option

    def with_variables(self, count, generate):
        """Return `generate(*names)`, where `count` new names are in scope as numbers."""
        names = [f"v{self.name_count + index}" for index in range(count)]
        self.name_count += count
        outer_numbers, self.numbers = self.numbers, self.numbers + names * 4
        text = generate(*names)
        self.numbers = outer_numbers
        return text

    def generate_arguments(self):
        def create_die():
            return dw.Die(self.choose(*FACE_SETS))

        def create_pool():
            return create_die().pool(self.choose(1, 2, 3, 3, 4, 4, 5))

        def create_small_pool():
            return create_die().pool(self.choose(1, 2, 2, 3))

        deck = dw.Deck(self.choose(*FACE_SETS), copies=self.choose(2, 3))
        return self.choose(
            *[lambda: [create_pool()]] * 6,
            *[lambda: [create_small_pool(), create_small_pool()]] * 3,
            lambda: [create_small_pool() + create_small_pool()],
            lambda: [create_pool(), create_die()],
            lambda: [create_die(), create_die(), create_die()],
            lambda: [deck.deal(self.choose(3, 4))],
            lambda: list(deck.deal(2, self.choose(1, 2, 3))),
            lambda: [
                self.choose(
                    lambda: create_pool().keep_highest(2),
                    lambda: create_pool().drop_faces({2}),
                    lambda: create_pool().reroll_lowest(1),
                )
            ],
        )

    def generate_function(self, depth):
        return self.with_variables(1, lambda name: f"lambda {name}: {self.generate_item(name, depth)}")

    def generate_item(self, name, depth):
        roll = self.choose(*self.rolls)
        return self.choose(
            name,
            f"{name} % 2",
            f"-{name}",
            f"TABLE[{name}]" if name in self.numbers else name,
            f"min({name}, 3)",
            f"{roll}.count({name})",
            f"{name} * {roll}.count({name})",
            lambda: f"{name} + {self.generate_number(depth)}",
            lambda: self.generate_filter(name, depth),
        )

    def generate_filter(self, name, depth):
        roll = self.choose(*self.rolls)
        return self.choose(
            f"({name} > 2)",
            f"({name} != 2)",
            f"({name} in (1, 4))",
            f"({name} in {roll})",
            f"({name} + 1 in {roll})",
            f"({roll}.count({name}) >= 2)",
            lambda: f"({name} {self.generate_comparison()} {self.generate_number(depth)})",
        )

    def generate_comparison(self):
        return self.choose("==", "!=", "<", "<=", ">", ">=")

    def generate_comprehension(self, depth):
        iterable = self.generate_iterable(depth)

        def generate_single(name):
            condition = self.choose("", lambda: f" if {self.generate_filter(name, depth)}")
            return f"{self.choose(name, lambda: self.generate_item(name, depth))} for {name} in {iterable}{condition}"

        def generate_double(first, second):
            item = self.choose(
                f"{first} > {second}", f"{first} - {second}", f"{first} * {second}", first, second
            )
            condition = self.choose("", f" if {second} > 1", f" if {first} != {second}")
            return f"{item} for {first}, {second} in {pairs}{condition}"

        pairs = self.generate_pairs(depth)
        return self.with_variables(
            *self.choose((1, generate_single), (1, generate_single), (2, generate_double))
        )

    def generate_pairs(self, depth):
        first, second = self.generate_sequence(depth), self.generate_sequence(depth)
        return self.choose(
            f"zip({first}, {second})",
            f"zip({self.rolls[0]}, {self.rolls[-1]})",
            f"zip({first}, {first}[1:])",
            f"zip({first}, ROW)",
            f"pairwise({first})",
            f"enumerate({first}, start={self.choose(0, 1)})",
            lambda: f"{self.generate_counter(depth)}.items()",
            lambda: f"{self.generate_counter(depth)}.most_common({self.choose('', 1, 2)})",
            lambda: f"sorted({self.generate_counter(depth)}.items())",
        )

    def generate_counter(self, depth):
        first, second = self.generate_sequence(depth), self.generate_sequence(0)
        other = self.choose(f"Counter({second})", f"Counter({second})", "Counter([1, 2, 2])")
        return self.choose(
            *[f"Counter({first})"] * 2, f"(Counter({first}) {self.choose('-', '-', '&', '+', '|')} {other})"
        )

    def generate_set(self, depth):
        first = self.generate_sequence(depth)
        other = self.choose(f"set({self.generate_sequence(0)})", "{1, 2}", "{2, 3, 7}")
        return self.choose(
            *[f"set({first})"] * 3,
            f"(set({first}) {self.choose('-', '&', '|', '^')} {other})",
            f"({other} - set({first}))",
            lambda: f"{{{self.generate_comprehension(depth - 1)}}}",
        )

    def generate_iterable(self, depth):
        return self.choose(
            *[lambda: self.generate_sequence(depth)] * 6,
            lambda: f"reversed({self.generate_sequence(depth)})",
            lambda: self.generate_set(depth),
            lambda: (
                f"{self.generate_counter(depth)}{self.choose('', '.values()', '.values()', '.elements()')}"
            ),
            lambda: self.choose("range(1, 6)", "range(5, 0, -1)", "(1, 3)", "(2, 1, 3)"),
        )

    def generate_sequence(self, depth):
        if depth <= 0 or self.random.random() < 0.4:
            return self.choose(*self.rolls * 3, *self.lists)
        sequence, iterable = self.generate_sequence(depth - 1), lambda: self.generate_iterable(depth - 1)
        bounds = ["", "", 0, 1, 2, 3, -1, -2]
        return self.choose(
            lambda: f"sorted({iterable()}{self.choose('', '', ', reverse=True')})",
            lambda: (
                f"sorted({iterable()}, key={self.generate_function(0)}{self.choose('', ', reverse=True')})"
            ),
            lambda: f"{self.choose('list', 'tuple')}({iterable()})",
            *[lambda: f"[{self.generate_comprehension(depth - 1)}]"] * 3,
            *[
                f"{sequence}[{self.choose(*bounds)}:{self.choose(*bounds)}{self.choose('', '', '', ':-1', ':2')}]"
            ]
            * 3,
            lambda: (
                f"(list({sequence}) + {self.choose('[2]', lambda: f'list({self.generate_sequence(0)})')})"
            ),
            lambda: f"list({self.choose('map', 'filter')}({self.generate_function(0)}, {iterable()}))",
            lambda: self.choose(
                f"take_best({sequence}, 2)", f"heapq.nsmallest(2, {sequence})", f"[*{sequence}, 3]"
            ),
            lambda: f"[len(list(group)) for _, group in groupby({sequence})]",
        )

    def generate_number(self, depth):
        if depth <= 0:
            return self.choose(*self.numbers, "1", "2", "3")
        number, sequence = lambda: self.generate_number(depth - 1), lambda: self.generate_sequence(depth - 1)

        def iterable():
            return self.choose(
                self.generate_iterable(depth - 1), f"({self.generate_comprehension(depth - 1)})"
            )

        index, default = self.choose(0, 0, -1, -1, 1, -2), self.choose(*[", default=0"] * 3, "")
        return self.choose(
            *[lambda: f"({number()} {self.choose('+', '+', '-', '*')} {number()})"] * 3,
            *[lambda: f"sum({iterable()})"] * 3,
            *[lambda: f"{sequence()}.count({number()})"] * 2,
            lambda: f"len({self.choose(sequence, lambda: self.generate_set(depth - 1))})",
            lambda: f"{self.choose('max', 'min')}({iterable()}{default})",
            lambda: f"{self.choose('max', 'min')}({iterable()}, default=0, key={self.generate_function(0)})",
            lambda: f"{self.choose('max', 'min')}({number()}, {number()})",
            lambda: f"{self.choose(*self.rolls)}[{self.choose(0, -1)}]",
            lambda: f"(({name})[{index}] if len({name}) > 1 else 0)" if (name := sequence()) else "",
            lambda: (
                f"{self.generate_counter(depth - 1)}{self.choose(f'[{number()}]', f'.get({number()}, 7)', '.total()')}"
            ),
            lambda: f"({number()} if {self.generate_condition(depth - 1)} else {number()})",
            lambda: f"({number()} {self.choose('and', 'or')} {number()})",
            lambda: self.generate_condition(depth - 1),
            lambda: f"next(({self.generate_comprehension(depth - 1)}), -1)",
            lambda: self.choose(
                f"count_above({sequence()}, threshold={number()})",
                f"find_first_gap({sequence()})",
                f"add_up({sequence()})",
            ),
            lambda: self.choose(
                f"ROW[{number()} % 11]",
                f"TABLE.get({number()}, 1)",
                f"abs({number()} - 3)",
                f"math.prod({sequence()})",
                f"{self.choose('mean', 'median')}({self.choose(*self.rolls)})",
                f"reduce(lambda left, right: left * 2 - right, {sequence()}{self.choose('', ', 1')})",
                f"(6 // {number()})",
                f"({number()} / 2)",
                f"{sequence()}.index(2)",
                f"{sequence()}[{index}]",
            ),
        )

    def generate_condition(self, depth):
        number, sequence = lambda: self.generate_number(depth), lambda: self.generate_sequence(depth)
        comparison = self.generate_comparison()
        return "({})".format(
            self.choose(
                *[lambda: f"{number()} {comparison} {number()}"] * 4,
                lambda: f"1 < {number()} <= {number()}",
                f"{self.rolls[0]} {comparison} {self.rolls[-1]}",
                lambda: (
                    f"{number()} {self.choose('in', 'not in')} {self.choose(sequence(), self.generate_set(depth))}"
                ),
                lambda: f"{self.choose('any', 'all')}({self.generate_comprehension(depth)})",
                lambda: f"not {self.choose(number, sequence)}",
                lambda: (
                    f"list({sequence()}) {comparison} {self.choose('[2, 1]', '[3, 2, 2]', f'list({sequence()})')}"
                ),
                lambda: (
                    f"{self.choose('{1, 2}', lambda: self.generate_set(0))} {comparison} {self.generate_set(depth)}"
                ),
                lambda: f"{self.generate_counter(depth)} {comparison} {self.generate_counter(0)}",
                lambda: (
                    f"{self.generate_condition(0)} {self.choose('and', 'or')} {self.generate_condition(0)}"
                ),
            )
        )

    def generate_result(self):
        number = lambda: self.generate_number(self.choose(1, 2))  # noqa: E731
        return "return " + self.choose(
            *[lambda: f"total + 10 * best + {number()}"] * 4,
            lambda: f"total, best, {number()}",
            lambda: f"f'{{total}} {{best}} {{{number()}}}'",
            lambda: f"tuple({self.generate_sequence(2)})",
            lambda: "tuple(kept), total",
            lambda: f"dw.d(2) + int({number()})",
        )

    def generate_block(self, depth, is_in_loop):
        lines = [
            line for _ in range(self.choose(1, 1, 2)) for line in self.generate_statement(depth, is_in_loop)
        ]
        return [f"    {line}" for line in lines]

    def generate_loop(self, depth):
        def generate_for(header):
            ending = self.choose([], [], [], ["else:", "    total += 100"])
            return [header, *self.generate_block(depth - 1, True), *ending]

        def generate_indexed(name):
            roll = self.choose(*self.rolls)
            step = self.choose(
                f"total += {roll}[{name}] == {roll}[{name} - 1]", f"best = max(best, {roll}[{name}] * {name})"
            )
            return [f"for {name} in range(1, len({roll})):", f"    {step}"]

        def generate_while(name):
            roll = self.choose(*self.rolls)
            return [
                f"{name} = 0",
                f"while {name} < len({roll}) and {roll}[{name}] > 1:",
                f"    {name} += 1",
                *self.generate_block(depth - 1, True),
            ]

        iterable, pairs = self.generate_iterable(1), self.generate_pairs(1)
        return self.choose(
            *[lambda: self.with_variables(1, lambda name: generate_for(f"for {name} in {iterable}:"))] * 4,
            *[
                lambda: self.with_variables(
                    2, lambda *names: generate_for(f"for {', '.join(names)} in {pairs}:")
                )
            ]
            * 2,
            lambda: self.with_variables(1, generate_indexed),
            lambda: self.with_variables(1, generate_while),
        )

    def generate_counting_loop(self):
        start, update = self.choose(
            ("{}", "counts[die] = counts.get(die, 0) + 1"),
            (
                self.choose("Counter()", "defaultdict(int)", "{1: 0, 2: 0, 3: 0}", "[0] * 11"),
                "counts[die] += 1",
            ),
        )
        lines = [f"counts = {start}", f"for die in {self.generate_sequence(1)}:", f"    {update}"]
        values = "counts" if start.startswith("[") else "counts.values()"
        if self.random.random() < 0.2:
            keys = self.choose("range(1, 5)", lambda: self.generate_set(0))
            lines, values = (
                [f"counts = {{die: {self.rolls[0]}.count(die) for die in {keys}}}"],
                "counts.values()",
            )
        return [
            *lines,
            f"total += {self.choose(f'max({values}, default=0)', 'counts[2]', 'len(counts)', '3 in counts')}",
        ]

    def generate_statement(self, depth, is_in_loop):
        number = lambda: self.generate_number(self.choose(0, 1) if is_in_loop else self.choose(1, 2))  # noqa: E731
        condition = lambda: self.generate_condition(int(not is_in_loop))  # noqa: E731
        simple_statements = [
            *[lambda: [f"total {self.choose('+=', '+=', '-=', '= total +')} {number()}"]] * 3,
            lambda: [f"best = {self.choose('{}', 'max(best, {})').format(number())}"],
            lambda: [f"if {(value := number())} > best:", f"    best = {value}"],
            lambda: [
                f"if {condition()}:",
                f"    {self.choose('return 1', self.generate_result, *['break', 'continue'] * is_in_loop)}",
            ],
            lambda: self.choose(
                [f"kept.append({number()})"],
                [f"kept += {self.generate_sequence(0)}[:1]"],
                ["if 2 in kept:", "    kept.remove(2)"],
                ["if kept:", f"    total += kept.pop({self.choose('', 0)})"],
                [f"kept.{self.choose('sort()', 'sort(reverse=True)', 'reverse()')}"],
                ["other = kept", "kept.append(1)", "total += len(other)"],
                ["if kept:", "    kept[0] += 1"],
                [
                    f"for die in {self.generate_iterable(1)}:",
                    "    if die != 2:",
                    "        kept.append(die % 3)",
                ],
                self.generate_counting_loop,
            ),
            lambda: (
                [f"kept = list({self.generate_sequence(1)})"]
                if not is_in_loop
                else ["total, best = best, total"]
            ),
            lambda: [
                f"if len({(sequence := self.generate_sequence(1))}) > 1:",
                f"    {self.choose('best, *kept', '*kept, best', 'best, *_, total')} = {sequence}",
            ],
            lambda: [f"if (found := {number()}) > 2:", "    total += found"],
        ]
        if depth <= 0:
            return self.choose(*simple_statements)
        return self.choose(
            *simple_statements,
            *[lambda: self.generate_loop(depth)] * (1 if is_in_loop else 7),
            *[
                lambda: [
                    f"if {condition()}:",
                    *self.generate_block(depth - 1, is_in_loop),
                    "else:",
                    *self.generate_block(0, is_in_loop),
                ]
            ]
            * 2,
            lambda: [
                f"match {self.choose(number, lambda: self.generate_sequence(1))}:",
                "    case 1 | 2 | [2, 1]:",
                "        total += 5",
                "    case [first, *_, last] if first != last:",
                "        best = last",
                "    case []:",
                "        return 0",
            ],
        )

    def generate_rule(self):
        arguments = self.generate_arguments()
        names = [
            f"roll{index}" if hasattr(each, "rolls") else f"face{index}"
            for index, each in enumerate(arguments)
        ]
        self.rolls = [name for name in names if name.startswith("roll")]
        self.numbers = [name for name in names if name.startswith("face")]
        lines = ["total = best = 0", "kept = []"]
        if not self.rolls:
            lines.append(f"faces = {', '.join(names)}")
            self.rolls = ["faces"]
        self.numbers += ["best"]
        self.lists = ["kept[:]"] * (self.random.random() < 0.3)  # a copy, so that every loop ends
        lines += [
            line for _ in range(self.choose(0, 1, 1, 2, 3)) for line in self.generate_statement(2, False)
        ]
        body = "".join(f"    {line}\n" for line in [*lines, self.generate_result()])
        return f"def rule({', '.join(names)}):\n{body}", arguments


def define_rule(source, name="rule"):
    """Execute `source` as a notebook cell would, and return the function `name` that it defines."""
    filename = f"<cell {hash(source)}>"
    linecache.cache[filename] = len(source), None, source.splitlines(keepends=True), filename
    namespace = {"dw": dw}
    exec(compile(source, filename, "exec"), namespace)
    return namespace[name]


def generate_rule(seed):
    """Return the source of a random rule, the rule, and its arguments."""
    source, arguments = RuleGenerator(seed).generate_rule()
    return source, define_rule(PRELUDE + source), arguments
