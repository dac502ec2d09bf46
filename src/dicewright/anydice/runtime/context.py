"""The state of a program run that all backends share."""

from collections.abc import Callable
from typing import NoReturn

from ...core.errors import DiceError
from ..syntax.lexer import ProgramSource
from ..syntax.nodes import Call
from .builtin_functions import BUILTIN_NAMES, Builtin, BuiltinContext
from .cache import CallCache
from .events import TruncationEvents
from .function_table import Function, FunctionTable
from .operators import Operators
from .settings import Settings
from .values import FreeValues, Value


class ExecutionContext(BuiltinContext):
    call_function: Callable[
        [Function | Builtin, tuple[Value, ...], FreeValues], Value
    ]  # set by the dispatcher

    def __init__(self, source: ProgramSource) -> None:
        self.source = source
        self.settings = Settings()
        self.cache = CallCache()
        self.functions = FunctionTable(self.cache)
        self.operators = Operators(self.settings, self.cache)
        self.events = TruncationEvents()
        self.has_deques = False  # whether an interpreted variable may hold one; see `values.extend_sequence`
        self.depth = 0  # of the call in progress
        self.reached_depth = 0  # the greatest depth inside that call; past the limit if it was truncated

    def reset_program_state(self) -> None:
        """Prepare for another run of the same program. The cache stays valid, because its keys are complete."""
        self.settings.restore_defaults()
        self.functions = FunctionTable(self.cache)
        self.events.clear()

    def call_with_location[T](self, token_index: int, function: Callable[..., T], *arguments: object) -> T:
        """Return `function(*arguments)`, locating any DiceError at the token."""
        try:
            return function(*arguments)
        except DiceError as error:
            raise self.source.locate_error(error, token_index) from None

    def raise_unset_variable(self, token_index: int) -> NoReturn:
        from ..syntax.name_diagnostics import create_unset_variable_error

        raise create_unset_variable_error(self.source, token_index)

    def raise_undefined_function(self, call: Call) -> NoReturn:
        from ..syntax.name_diagnostics import create_undefined_function_error

        defined_names = {
            signature: node.display_name for signature, node in self.functions.definitions.items()
        }
        raise create_undefined_function_error(self.source, call, BUILTIN_NAMES, defined_names)
