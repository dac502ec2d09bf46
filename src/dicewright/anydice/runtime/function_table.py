"""Function resolution and liveness analysis.

Scope is dynamic, so the variables that an expression reads include the free variables of its callees.
"""

from collections.abc import Callable, Hashable
from typing import Any

from ..syntax.nodes import (
    Assign,
    Block,
    Call,
    Expression,
    FunctionDefinition,
    If,
    Loop,
    Name,
    Result,
    Signature,
)
from ..syntax.traversal import find_assigned_variables, list_subexpressions
from .builtin_functions import BUILTIN_FUNCTIONS, SORT_LOWEST_FIRST, Builtin
from .cache import CallCache
from .profile import FunctionProfile
from .settings import Settings

type Names = frozenset[str]
NO_NAMES: Names = frozenset()


class Function:
    """A user-defined function, with the analysis results that hold under the current definitions."""

    free_variables: tuple[str, ...] = ()  # the callers' variables that it may read
    has_calls = False
    has_additive_events: bool | None = None  # computed on demand; see `notes.has_additive_events`
    lowering: tuple[object, Any] = None, None  # an interpreter, and the IR of the body that refers to it
    is_being_inferred = False  # stops type inference at a recursive call
    execution_count = 0  # cases and loop iterations so far, which decide when to compile
    symbolic_credit = 0  # see `Dispatcher._try_symbolic_execution`
    symbolic_retry_credit = 0  # after a failure, an attempt needs more credit than this

    def __init__(self, definition: FunctionDefinition, profile: FunctionProfile) -> None:
        self.definition = definition
        self.parameter_types = definition.parameter_types
        self.profile = profile
        # By the types of the inputs: the body, and the height of its direct calls.
        self.compiled_bodies: dict[Hashable, tuple[Callable[..., Any] | None, int]] = {}
        self.direct_call_types: dict[Hashable, Any] = {}  # see `compiler.type_inference`

    @property
    def display_name(self) -> str:
        return self.definition.display_name

    def find_carried_variables(self) -> set[str]:
        """Return the variables that one case of a call may assign and the next may read."""
        return find_assigned_variables(self.definition.body).intersection(self.free_variables)


class FunctionTable:
    """The functions defined so far.

    Cached results are keyed by Function objects, so a change that could alter a result creates new ones. Runs of
    one program share a Function through `cache` if they executed the same definitions and settings before it.
    """

    def __init__(self, cache: CallCache) -> None:
        self.definitions: dict[Signature, FunctionDefinition] = {}
        self.profiles: dict[FunctionDefinition, FunctionProfile] = {}
        self._cache = cache
        self._history_token: object = None
        self._resolved: dict[Signature, Function | Builtin | None] = {}
        self._builtins = BUILTIN_FUNCTIONS
        self._unfinished_functions: list[Function] = []
        self._found_cycle = False

    def add_definition(self, definition: FunctionDefinition) -> None:
        self.definitions[definition.signature] = definition
        self.profiles.setdefault(definition, FunctionProfile())
        self._history_token = self._intern_value(definition, object())
        if definition.signature in self._resolved:
            self._clear_analysis()

    def apply_settings(self, settings: Settings) -> None:
        overrides = {} if settings.highest_first else {SORT_LOWEST_FIRST.signature: SORT_LOWEST_FIRST}
        self._builtins = BUILTIN_FUNCTIONS | overrides
        self._history_token = self._intern_value(settings.cache_key, object())
        self._clear_analysis()

    def _intern_value[T](self, key: Hashable, value: T) -> T:
        """Return what an earlier run stored for `key` after the same history, or else store and return `value`."""
        if (stored_value := self._cache.get(key := (self._history_token, key))) is None:
            self._cache.store_entry(key, stored_value := value, 0)
        return stored_value

    def _clear_analysis(self) -> None:
        self._resolved.clear()

    def resolve(self, signature: Signature) -> Function | Builtin | None:
        """Return the function with `signature`, analyzing it and its callees on first use."""
        if signature in self._resolved:
            function = self._resolved[signature]
            if self._unfinished_functions and function in self._unfinished_functions:
                self._found_cycle = True
            return function
        if (definition := self.definitions.get(signature)) is None:
            function = self._resolved[signature] = self._builtins.get(signature)
            return function
        function = self._resolved[signature] = self._intern_value(
            signature, Function(definition, self.profiles[definition])
        )
        unfinished_functions = self._unfinished_functions
        unfinished_functions.append(function)
        self._update_free_variables(function)
        if function is unfinished_functions[0]:
            # A function in a cycle was analyzed before its callees, so iterate to a fixed point.
            while self._found_cycle and any([*map(self._update_free_variables, unfinished_functions[::-1])]):
                pass
            unfinished_functions.clear()
            self._found_cycle = False
        return function

    def _update_free_variables(self, function: Function) -> bool:
        """Recompute `function.free_variables`, and return whether they changed."""
        calls: list[Call] = []
        definition = function.definition
        free_variables = self.find_live_before(definition.body, NO_NAMES, calls).difference(
            definition.parameters
        )
        function.has_calls = bool(calls)
        # The set only grows. Its order must not change otherwise, because cache keys and compiled code rely on it.
        if has_changed := len(free_variables) > len(function.free_variables):
            function.free_variables = tuple(free_variables)
        return has_changed

    def find_live_before(self, block: Block, live: Names, calls: list[Call] | None = None) -> Names:
        """Return the variables live before `block`, given those `live` after it. Append its calls to `calls`."""
        for statement in reversed(block):
            if type(statement) is Result:
                live = self.find_read_variables(statement.value, calls)
            elif type(statement) is Assign:
                live = live - {statement.name} | self.find_read_variables(statement.value, calls)
            elif type(statement) is If:
                live_after, live = live, self.find_live_before(statement.else_body, live, calls)
                for condition, body, _ in statement.branches:
                    live |= self.find_read_variables(condition, calls) | self.find_live_before(
                        body, live_after, calls
                    )
            elif type(statement) is Loop:
                live = self.find_live_between_iterations(statement, live, calls)
                live |= self.find_read_variables(statement.iterable, calls)
        return live

    def find_live_between_iterations(
        self, loop: Loop, live_after: Names, calls: list[Call] | None = None
    ) -> Names:
        return live_after | self.find_live_before(loop.body, NO_NAMES, calls) - {loop.name}

    def find_read_variables(self, expression: Expression, calls: list[Call] | None = None) -> Names:
        """Return the variables that evaluating `expression` may read. Append its calls to `calls`."""
        return frozenset(self.list_reads(list_subexpressions(expression), calls))

    def list_reads(self, nodes: list[Expression], calls: list[Call] | None = None) -> list[str]:
        """Return the variable of each Name in `nodes`, and the free variables of the callee of each Call."""
        names: list[str] = []
        for node in nodes:
            if type(node) is Name:
                names.append(node.name)
            elif type(node) is Call:
                if calls is not None:
                    calls.append(node)
                if function := self.resolve(node.signature):
                    names += function.free_variables
        return names
