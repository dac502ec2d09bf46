"""Seeded random AnyDice programs, rich in the constructs that the optimizing backends analyze."""

import random
import re

NUMBER_VARIABLES = ["X", "Y", "T"]
DICE = ["d4", "d6", "d{1,1,2,5}", "d{-2,0,3}", "(d3-2)", "d1", "d{0,1}"]


class ProgramGenerator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.functions = []  # (name, parameter_types)
        self.number_operands, self.roll_variables = NUMBER_VARIABLES, []

    def choose_weighted(self, *options):
        """Call one of the (weight, thunk) `options`, chosen by weight."""
        return self.random.choices([thunk for _, thunk in options], [weight for weight, _ in options])[0]()

    def choose_item(self, *items):
        return self.random.choice(items)

    def generate_pool(self):
        return f"{self.choose_item(1, 2, 3, 3, 4, 5)}d{self.choose_item(2, 3, 4, 4, 5, '{1,1,3,4}', '{-1,0,2,7}')}"

    def generate_sequence(self, depth):
        roll = lambda: self.choose_item(*self.roll_variables) if self.roll_variables else "{3,1,2}"  # noqa: E731
        if depth <= 0:
            return roll()
        number, sequence = lambda: self.generate_number(depth - 1), lambda: self.generate_sequence(depth - 1)
        return self.choose_weighted(
            (14, roll),
            (
                2,
                lambda: self.choose_item(
                    "{1..3}", "{2,4}", "{1,3,3}", "{}", "{1,3,5}", "{4,3,2,1}", "{1..5}"
                ),
            ),
            (2, lambda: f"{{{sequence()}, {self.choose_item(number, sequence)()}}}"),
            (2, lambda: f"[sort {{{sequence()}, {self.choose_item(number, sequence)()}}}]"),
            (2, lambda: f"[{self.choose_item('sort', 'reverse')} {sequence()}]"),
            (1, lambda: f"{{1..[lowest of 4 and {number()}]}}"),
            (1, lambda: f"{{{number()}:2, {number()}}}"),
        )

    def generate_number(self, depth):
        if depth <= 0:
            return self.choose_item(
                *self.number_operands, *self.number_operands[3:] * 2, "0", "1", "2", "3", "4"
            )
        number, sequence = lambda: self.generate_number(depth - 1), lambda: self.generate_sequence(depth - 1)
        compare = lambda: self.choose_item("=", "!=", "<", "<=", ">", ">=")  # noqa: E731
        return self.choose_weighted(
            (5, lambda: self.generate_number(0)),
            (5, lambda: f"({number()} {self.choose_item('+', '+', '-', '*', '/', '&', '|')} {number()})"),
            (4, lambda: f"({number()} {compare()} {number()})"),
            (4, lambda: f"({sequence()} {compare()} {number()})"),
            (1, lambda: f"({number()} {compare()} {sequence()})"),
            (1, lambda: f"({sequence()} {compare()} {sequence()})"),
            (6, lambda: f"({self.choose_item(number(), '1', '2', *self.number_operands[3:])}@{sequence()})"),
            (
                2,
                lambda: (
                    f"({self.choose_item('{1,2}', '{1..3}', '{1,1,4}', '{2..5}', sequence())}@{sequence()})"
                ),
            ),
            (3, lambda: f"[count {self.choose_item(number, sequence)()} in {sequence()}]"),
            (1, lambda: f"[{sequence()} contains {number()}]"),
            (1, lambda: f"(#{self.choose_item(number, sequence)()})"),
            (2, lambda: f"({sequence()} {self.choose_item('+', '-', '*', '&')} {number()})"),
            (2, lambda: f"[{self.choose_item('highest', 'lowest')} of {number()} and {number()}]"),
            (1, lambda: f"({self.choose_item('-', '!', '+')}{number()})"),
            (
                1,
                lambda: self.choose_item(
                    f"[absolute {number()}]",
                    f"({number()} ^ {self.choose_item(2, '(0-1)')})",
                    f"(1@{number()})",
                ),
            ),
            (2 * bool(self.functions), lambda: self.generate_call(depth - 1, 0.03)),
            (1.5, self.generate_count_sum),
            (1.5 * (len(self.roll_variables) > 1), self.generate_roll_comparison),
        )

    def generate_count_sum(self):
        """Return a sum of counts, often of consecutive faces."""
        roll, suffix = self.generate_sequence(0), self.choose_item("", " * 2", " / 2", " * X")
        faces = self.choose_item("12345", "54321", "4321", "1234", "24", "3XY")
        templates = [
            f"({roll} = ?)",
            f"[count ? in {roll}]",
            self.choose_item(f"(? < {roll})", roll, f"({roll} = ?)"),
        ]
        terms = [
            self.choose_item(*templates[: self.choose_item(2, 2, 3)]).replace("?", face) + suffix
            for face in faces
        ]
        return (
            "("
            + "".join(f"{term} {self.choose_item('+', '+', '-')} " for term in terms)
            + self.generate_number(0)
            + ")"
        )

    def generate_roll_comparison(self):
        """Return two comparisons of the same two rolls."""
        a, b = self.roll_variables[:2]
        return (
            f"(({a} > {b}) - {self.choose_item(f'({a} < {b})', f'({b} >= {a})', f'({a} = [reverse {b}])')})"
        )

    def generate_call(self, depth, dice_probability):
        name, parameter_types = self.choose_item(*self.functions)
        arguments = []
        for parameter_type in parameter_types:
            if self.random.random() < dice_probability:
                arguments.append(self.generate_pool() if parameter_type == "s" else self.choose_item(*DICE))
            else:
                arguments.append(
                    self.generate_sequence(depth) if parameter_type == "s" else self.generate_number(depth)
                )
        return f"[{name} {' x '.join(arguments)}]"

    def generate_result(self):
        return "result: " + self.choose_weighted(
            (20, lambda: self.generate_number(2)),
            (8, lambda: f"T + 10 * {self.generate_number(1)}"),
            (2, lambda: self.generate_sequence(1)),
            (2, lambda: f"{self.generate_number(1)} + {self.choose_item(*DICE)}"),
            (
                1,
                lambda: (
                    f"[lowest of 2 and [absolute {self.generate_number(1)}]]"
                    f"d{self.choose_item(2, self.generate_sequence(0))}"
                ),
            ),
            (1, lambda: "d{}"),
            (
                1,
                lambda: (
                    f"[{self.choose_item('explode', 'highest 1 of', 'maximum of')} {self.generate_number(1)}]"
                ),
            ),
            (
                2,
                lambda: (
                    f"{self.generate_number(0)} + {self.generate_call(1, 0.4)}" if self.functions else "1"
                ),
            ),
        )

    def generate_loop(self, depth, max_step_count=0):
        variable = "PQ"[depth > 1]
        roll = self.generate_sequence(0)
        iterable = self.choose_item(
            roll,
            roll,
            f"{{1..#{roll}}}",
            f"{{2..#{roll}}}",
            f"[reverse {{1..#{roll}}}]",
            "{1..5}",
            "{5,4,3,2,1}",
            self.generate_sequence(1),
        )
        outer_operands, self.number_operands = (
            self.number_operands,
            [*self.number_operands, variable, variable, f"({variable} - 1)"],
        )
        body = " ".join(
            [
                *(
                    self.generate_loop_statement()
                    for _ in range(max_step_count and self.choose_item(1, 2, max_step_count))
                ),
                self.generate_block(depth - 1 - bool(max_step_count), 0.03),
            ]
        )
        self.number_operands = outer_operands
        return f"loop {variable} over {iterable} {{ {body} }}"

    def generate_loop_statement(self):
        """Return a statement that uses the loop variable as a position, a face or a die."""
        roll, index = (
            self.generate_sequence(0),
            self.choose_item("Q", "Q", "Q", "(Q - 1)", "(Q + 1)", "(6 - Q)", "1", "X"),
        )
        query = self.choose_item(
            f"{index}@{roll}", f"{index}@{roll}", f"({roll} = {index})", f"({roll} >= {index})", index
        )
        return self.choose_item(
            f"T: T + {query}",
            f"T: T - ({query} > X)",
            f"X: {query}",
            f"if {query} > Y {{ Y: {query} }}",
            f"if {query} = X {{ T: T + 1 }} else {{ Y: {self.generate_number(1)} }}",
            f"if {query} = 3 {{ result: Q }}",
        )

    def generate_statement(self, depth):
        return self.choose_weighted(
            (4, lambda: f"{self.choose_item('X', 'Y')}: {self.generate_number(2)}"),
            (4, lambda: f"T: {self.choose_item('T +', 'T +', 'T -')} {self.generate_number(2)}"),
            (0.3, lambda: f"T: {self.choose_item(*DICE, self.generate_number(1))} + T"),
            (
                0.4 * bool(self.roll_variables),
                lambda: f"{self.choose_item(*self.roll_variables)}: {self.generate_sequence(1)}",
            ),
            (
                3 * (depth > 0),
                lambda: (
                    f"if {self.generate_number(2)} {{ {self.generate_block(depth - 1, 0.4)} }}"
                    + self.generate_else_clause(depth)
                ),
            ),
            (4 * (depth > 0), lambda: self.generate_loop(depth)),
        )

    def generate_else_clause(self, depth):
        return self.choose_weighted(
            (4, lambda: ""),
            (2, lambda: f" else {{ {self.generate_block(depth - 1, 0.3)} }}"),
            (1, lambda: f" else if {self.generate_number(1)} {{ {self.generate_block(depth - 1, 0.3)} }}"),
        )

    def generate_block(self, depth, result_probability):
        statements = [self.generate_statement(depth) for _ in range(self.choose_item(0, 1, 1, 2, 2, 3))]
        return "\n".join(statements + [self.generate_result()] * (self.random.random() < result_probability))

    def generate_function(self, name):
        parameter_types = self.choose_item("s", "s", "s", "ss", "sn", "nn", "nnn", "ns", "s?", "sd")
        parameters = [f"{name.upper()}_{'ABC'[index]}" for index in range(len(parameter_types))]
        self.number_operands = NUMBER_VARIABLES + [
            parameter
            for parameter, parameter_type in zip(parameters, parameter_types)
            if parameter_type in "n?"
        ]
        self.roll_variables = [
            parameter
            for parameter, parameter_type in zip(parameters, parameter_types)
            if parameter_type == "s"
        ]
        is_recursive = self.random.random() < 0.08
        self.functions += [(name, parameter_types)] * is_recursive
        # A variable that is not reset here is read from the caller, or carried from case to case.
        resets = "".join(
            f"{variable}: {self.choose_item(0, 1)} "
            for variable in NUMBER_VARIABLES
            if self.random.random() < 0.9
        )
        body = self.generate_block(2, 0.95)
        if self.random.random() < 0.6:  # a loop over a roll, and a result that depends on every variable
            body = f"{self.generate_block(0, 0)} {self.generate_loop(2, 3)} {self.generate_block(1, 0)}"
            body += " result: T + 20 * X + 400 * Y"
        self.functions += [(name, parameter_types)] * (not is_recursive)
        parameter_list = " x ".join(
            f"{parameter}:{parameter_type}" for parameter, parameter_type in zip(parameters, parameter_types)
        )
        return f"function: {name} {parameter_list} {{\n{resets}\n{body}\n}}\n"

    def generate_program(self):
        text = f'set "maximum function depth" to {self.choose_item(1, 2, 3, 3, 3, 3)}\n'
        text += 'set "position order" to "lowest first"\n' * (self.random.random() < 0.3)
        text += "".join(
            f"{variable}: {self.choose_item(0, 2)}\n"
            for variable in NUMBER_VARIABLES
            if self.random.random() < 0.95
        )
        text += "".join(self.generate_function(name) for name in "efg"[: self.choose_item(1, 1, 2, 3)])
        self.number_operands, self.roll_variables, self.functions = ["1", "2"], [], self.functions[-1:]
        return text + f"output {self.generate_call(0, 0.95)}"


def generate_program(seed):
    return ProgramGenerator(seed).generate_program()


BRANCHING_HELPERS = """
    function: clamp N:n { if N > 3 { result: 3 } result: N * T }
    function: partial N:n { if N > 1 { result: N } }
    function: double L:s { M: {} loop I over L { M: {I, M, I} } result: M }
    function: twice N { result: [clamp N] + [clamp N / 2] }
    function: recursive N:n { if N < 1 | N > 3 { result: 0 } result: 1 + [recursive N - 1] }
    function: g A:n B:n C:n R:s {
        if A > B { result: 2 - [g B (A - 1) C R] } if A < 2 { result: C } if B = 2 { T: 5 } result: R + T
    }"""


def generate_branching_program(seed):
    """Return a program whose function reads its rolled arguments on some paths only, through nested branches."""
    generator = random.Random(seed)

    def expand_template(templates, depth):
        placeholders = {
            "%n": generate_number,
            "%b": generate_block,
            "%v": lambda _: generator.choice("ABCTTU"),
        }
        return re.sub("%.", lambda match: placeholders[match[0]](depth - 1), generator.choice(templates))

    def generate_number(depth):
        if depth <= 0 or generator.random() < 0.3:
            return generator.choice([*"AABBCCTU123", "(R > 1)", "1@R", "#S", "2@S", "(S + 0)"])
        templates = [
            "(%n + %n + %n)",
            "(%n - %n)",
            "(%n < %n)",
            "(%n = %n & %n)",
            "(%n * %n / 2)",
            "(R <= %n)",
        ]
        calls = [
            "[clamp %n]",
            "[twice %n]",
            "{%n..%n}@R",
            "%n@[double S]",
            "[count %n in R]",
            "[S contains %n]",
        ]
        return expand_template(templates * 2 + calls, depth)

    def generate_block(depth):
        branches = ["if %n { %b }", "if %n { %b } else { %b }", "if %n { %b } else if %n { %b } else { %b }"]
        templates = ["%v: %n", "S: {S, %n}", "S: {%n, S, 1}", *branches * (depth > 0) * 2]
        templates += ["loop I over R { %b }"] * (depth == 2)
        statements = [expand_template(templates, depth) for _ in range(generator.randint(depth > 2, 2))]
        results = [
            "%n",
            "%n + %n",
            "%n + %n + d2",
            "[partial %n] + %n",
            "[recursive %n] - %n",
            "1 - [g %n B A R]",
        ]
        return " ".join(statements) + f" result: {expand_template(results, 2)}" * (generator.random() < 0.6)

    # D and E are read once, by assignments that can move down to a branch.
    late_initializations = ["T: 2@{D, E} U: 1@{D, E} S: {1}", "U: D + E T: 1 S: {1}", "T: D U: T S: {E, 1}"]
    initialization = generator.choice(["T: 1 U: 0 S: {1}"] * 5 + ["U: 0", *late_initializations])
    late_arguments = "(d2) (d{0, 3})" if initialization in late_initializations else "1 1"
    return f"""
        set "maximum function depth" to {generator.choice([1, 2, 3, 3, 4])}
        set "position order" to "{generator.choice(["highest", "lowest"])} first"
        T: 2 S: {{}} {BRANCHING_HELPERS}
        function: f A:n B:n C:n R:s D:n E:n {{ {initialization} {generate_block(3)} }}
        output [f (d3) (d{{0, 2, 2}}) ({generator.choice(["d2", "2"])})
            (2d{generator.choice("23")}) {late_arguments}]"""
