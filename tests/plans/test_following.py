"""Real rolls, the face tables and the printed instructions all lead to the same result."""

import re
from math import ceil
from random import Random

import pytest

import dicewright as dw
from dicewright.render.plan.formats import serialize_plan, serialize_state
from dicewright.render.plan.grids import REROLL_MARK
from dicewright.render.plan.instructions import describe_plan
from dicewright.render.plan.phrases import format_result

CASES = [
    (target, dice)
    for target in ("d3", "d7", "d33", "d47", "d283", "d1025", "2d6", "35%", "a,b,c", "d9*5-7", "-4..8")
    for dice in ("d6", "d20", "coin", "d100", "standard")
]


class InstructionInterpreter:
    """Executes the text of the instructions, with no access to the plan."""

    def __init__(self, verified, seed):
        self.instructions, self.random = describe_plan(verified).instructions, Random(seed)
        self.rolls, self.counts = [], {}
        self.number = self.carry = self.result = None

    def execute_procedure(self):
        index = 0
        while index < len(self.instructions) and self.result is None:
            goto = self.execute_instruction(index, *self.instructions[index])
            index = index + 1 if goto is None else goto
        return self.result or str(self.number)

    def execute_instruction(self, index, text, grid, lookup):
        if throw_match := re.match(r"(?:Roll|Flip|Throw) [^.]*", text):
            self.throw_dice(throw_match[0])
        if match := re.search(r"Your number is ([^.]*[^t])\.", text):
            faces = iter(self.faces)
            terms = re.sub(r"\b(?!carry|x\b)\d*[a-z]+\b", lambda _: str(next(faces)), match[1])
            self.number = eval(terms.replace(" x ", " * "), {"carry": self.carry})
        if text.startswith("Read the result"):
            return self.read_grid(grid)
        if "what each counts" in text:
            self.number = sum(int(row[face]) for row, face in zip(grid[1:], self.faces))
        elif text.startswith(("Roll the", "Flip the")):
            return self.record_contribution(index, text, grid)
        return self.apply_lookup(lookup) if lookup else self.apply_arithmetic(index, text)

    def throw_dice(self, text):
        dice = re.findall(r"(?:(\d+) )?(?:d(\d+)|coin)", text)
        sides = [int(die or 2) for count, die in dice for _ in range(int(count or 1))]
        self.faces = [self.random.randint(1, die) for die in sides]
        self.rolls += self.faces
        self.number = self.faces[0]

    def read_grid(self, grid):
        def parse_faces(heading):
            return [int(face) for face in re.findall(r"\d+", heading.replace("H", "1 ").replace("T", "2 "))]

        (cell,) = [
            cell
            for row in grid[1:]
            for top, cell in zip(grid[0][1:], row[1:])
            if parse_faces(row[0]) + parse_faces(top) == self.faces
        ]
        self.result = None if cell == REROLL_MARK else cell
        return 0

    def record_contribution(self, index, text, grid):
        (face,) = self.faces
        if grid:
            self.counts[index] = grid[-1][face]
            return index if self.counts[index] == REROLL_MARK else None
        if match := re.search(r"tails counts (\d+)", text):
            self.counts[index] = (face - 1) * int(match[1])
            return None
        group = re.search(r"face / (\d+)", text)
        self.counts[index] = (ceil(face / int(group[1] if group else 1)) - 1) * int(
            re.search(r"x (\d+)", text)[1]
        )
        return index if (limit := re.search(r"more than (\d+)", text)) and face > int(limit[1]) else None

    def apply_arithmetic(self, index, text):
        if match := re.search(r"together count (\d+), go back to step (\d+)", text):
            first = int(match[2]) - 1
            total = sum(int(count) for step, count in self.counts.items() if first <= step < index)
            return first if total == int(match[1]) else None
        if match := re.search(r"number is more than (\d+)", text):
            return 0 if self.number > int(match[1]) else None
        if re.search(r"and add 1\. That|Add 1 to", text):
            self.number = sum(map(int, self.counts.values())) + 1
        elif match := re.search(r"Divide your number by (\d+)", text):
            self.number = ceil(self.number / int(match[1]))
        elif "For the result" in text:
            for verb, amount in re.findall(r"(multiply by|add|subtract) (\d+)", text):
                self.number = eval(f"{self.number} {'*+-'['mas'.index(verb[0])]} {amount}")
        return None

    def apply_lookup(self, lookup):
        (meaning,) = [
            meaning
            for span, meaning in lookup
            if int(span.split("-")[0]) <= self.number <= int(span.split("-")[-1])
        ]
        if match := re.search(r"take off (\d+)", meaning):
            self.number = (self.number - 1) % int(match[1]) + 1
        if match := re.search(r"carry \(number - (\d+)\)", meaning):
            self.carry = self.number - int(match[1])
        if match := re.search(r"to step (\d+)", meaning):
            return int(match[1]) - 1
        if "Last of all" in meaning:
            return next(
                index
                for index, instruction in enumerate(self.instructions)
                if instruction.text.startswith("Last of all")
            )
        if meaning != "start again":
            self.result = str(self.number) if meaning.endswith("the result") else meaning
        return 0


@pytest.mark.parametrize("method", ["table", "factor", "fewest"])
@pytest.mark.parametrize(("target", "dice"), CASES)
def test_the_instructions_give_the_result_of_the_plan(target, dice, method):
    verified = dw.make(target, dice, method)
    steps = serialize_plan(verified)["steps"]
    for seed in range(12):
        interpreter = InstructionInterpreter(verified, seed)
        result = interpreter.execute_procedure()
        state = verified.follow(interpreter.rolls)
        assert (format_result(state.result), state.next, state.unused_count) == (result, None, 0)
        face = {"goto": 0}
        for roll_count, roll in enumerate(interpreter.rolls):
            step = steps[face["goto"]]
            assert (
                serialize_state(verified, verified.follow(interpreter.rolls[:roll_count]))["next"]["die"]
                == step["die"]
            )
            face = step["faces"][roll - 1]
        assert str(face["result"]) == result


def test_faces_as_they_are_printed():
    assert dw.make(100, "d10").follow("0 0").result == 100
    assert dw.make(4, "coin").follow("T, heads").result == 3


def test_a_batch_is_read_as_digits():
    assert dw.make(10, "d100", count=2).follow([38]).result == (4, 8)


def test_a_batch_that_saves_nothing_is_made_one_at_a_time():
    verified = dw.make(33, count=2)
    assert verified.expected_rolls == 2 * dw.make(33).expected_rolls
    document = serialize_state(verified, verified.follow([2, 3, 6, 6, 1, 1]))
    assert document["result"] == [9, 1]
    assert document["working"].count("That gives") == 2
