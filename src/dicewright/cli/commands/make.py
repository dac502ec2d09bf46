"""Roll any fair die with the dice you own.

examples:
  dicewright make d33 --with d6
  dicewright make d33 --with d6 --format html > card.html
  dicewright make d33 --with d6 --rolls 3,5
  dicewright make d33 --with d6 --factors "3,11(4,3)"
  dicewright make d13 --with d8,d20 --method fewest --interactive
  dicewright make 2d6 --with d20
  dicewright make 35% --with coin
  dicewright make "goblin:3, orc:2, dragon:1" --with d8
"""

import argparse
import sys

from ...core.errors import DiceError
from ...plans.execution import ExecutionState
from ...plans.make import METHODS, VerifiedPlan, make
from ...render.plan import formats
from ...render.plan.html import format_plan_card
from ...render.plan.worked_example import describe_state
from ..input_output import add_common_options, print_result, print_warning
from ..terminal import get_paragraph_width


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", help="a die, a range, an expression, a chance, or a list of named results")
    parser.add_argument(
        "--with",
        dest="dice",
        action="append",
        metavar="DICE",
        help="the dice you own: d6,d20,... or coin, or standard for d4 to d20 (default: d6)",
    )
    parser.add_argument(
        "--method",
        choices=METHODS,
        help="table: one throw and one lookup (the default); factor: one die for each factor; "
        "fewest: as few rolls as can be",
    )
    parser.add_argument("--factors", help='the factors to use, such as 4,3 or "3,11(4,3)"')
    parser.add_argument("--count", default=1, metavar="N", help="make this many results at once")
    parser.add_argument(
        "--rolls",
        help="your rolls so far, one die at a time, such as 3,5,2: gives the result or the next die",
    )
    parser.add_argument("--interactive", action="store_true", help="ask for each roll in turn")
    parser.add_argument("--dialect", metavar="NAME", help="the roller whose table notation the target is in")
    add_common_options(parser, ("text", "json", "csv", "html"))


def run_command(args: argparse.Namespace) -> None:
    has_rolls = args.interactive or args.rolls is not None
    if has_rolls and args.format == "html":
        raise DiceError(
            "The card is the same for any rolls.", "Leave out --rolls and --interactive, or --format html."
        )
    verified = make(
        args.target,
        args.dice or "d6",
        args.method,
        factors=args.factors,
        count=args.count,
        dialect=args.dialect,
    )
    if args.interactive:
        print_warning(" ".join(verified.reading))
    if has_rolls:
        state = verified.follow(args.rolls or "")
        _print_state(verified, _prompt_for_rolls(verified, state) if args.interactive else state, args.format)
    else:
        print_result(
            args.format,
            {
                "text": lambda: formats.format_plan_text(verified, get_paragraph_width()),
                "json": lambda: formats.serialize_plan(verified),
                "csv": lambda: formats.format_plan_csv(verified),
                "html": lambda: format_plan_card(verified),
            },
        )
    if not args.interactive and (args.format == "csv" or (has_rolls and args.format == "text")):
        print_warning(" ".join(verified.reading))
    for note in verified.target.notes:
        print_warning(note)


def _prompt_for_rolls(verified: VerifiedPlan, state: ExecutionState) -> ExecutionState:
    while state.next:
        print(describe_state(verified, state), "It shows: ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.buffer.readline().decode("utf-8-sig", "replace")):
            print_warning("")
            raise DiceError(f"The input ended before the {state.next} was rolled.")
        try:
            state = verified.follow([*state.rolls, line.strip()])
        except DiceError as error:
            print_warning(error.message)
    return state


def _print_state(verified: VerifiedPlan, state: ExecutionState, output_format: str) -> None:
    print_result(
        output_format,
        {
            "text": lambda: formats.format_state_text(verified, state),
            "json": lambda: formats.serialize_state(verified, state),
            "csv": lambda: formats.format_state_csv(state),
        },
    )
    if state.unused_count:
        print_warning(
            f"The last {f'{state.unused_count} rolls were' if state.unused_count > 1 else 'roll was'} not needed."
        )
