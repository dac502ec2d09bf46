"""Lowering `match` statements to branches."""

import ast
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from ...symbolic import ir
from .assignments import AssignmentLowerer, create_temporary
from .builder import bind_arguments, create_constant, read_variable
from .runtime import Runtime
from .values import SequenceView


class PatternLowerer(AssignmentLowerer):
    def _emit_branch(
        self, node: ast.AST, condition: ir.Expression, body: ir.Block, else_body: ir.Block = ()
    ) -> None:
        self._output.append(ir.Branch([(condition, body)], else_body, self._create_location(node)))

    @abstractmethod
    def _lower_statement(self, node: ast.stmt) -> None: ...

    def _open_branch(self, node: ast.AST, condition: ir.Expression) -> None:
        """Emit a branch on `condition`, and direct the following output into its body."""
        body: list[ir.Statement] = []
        self._emit_branch(node, condition, body)
        self._output = body

    def _lower_match(self, node: ast.Match) -> None:
        subject = self._emit_evaluation(node, self._check_reusable(node, self._lower_header(node.subject)))
        self._emit_assign(node, is_unmatched := create_temporary(), create_constant(True))
        outer_output = self._output
        for case in node.cases:
            self._open_branch(node, read_variable(is_unmatched))
            for name, value in self._open_pattern(case.pattern, subject):
                self._assign_target(ast.copy_location(ast.Name(name), case.pattern), value, None)
            if case.guard:
                self._open_branch(case.guard, self._lower_test(case.guard))
            self._emit_assign(case.pattern, is_unmatched, create_constant(False))
            for statement in case.body:
                self._lower_statement(statement)
            self._output = outer_output

    def _open_pattern(self, pattern: ast.pattern, subject: ir.Expression) -> list[tuple[str, ir.Expression]]:
        """Open the branches in which `subject` matches `pattern`, and return the bindings to make there."""
        match pattern:
            case ast.MatchAs(ast.pattern() as inner_pattern, str() as name):
                return [*self._open_pattern(inner_pattern, subject), (name, subject)]
            case ast.MatchAs(_, name) | ast.MatchStar(name):
                return [(name, subject)] if name else []
            case ast.MatchSequence(patterns):
                stars = [isinstance(each, ast.MatchStar) for each in patterns]
                self._open_branch(pattern, self._test_length(pattern, stars, subject))
                items = self._unpack_value(pattern, subject, stars)
                return [binding for pair in zip(patterns, items) for binding in self._open_pattern(*pair)]
        self._open_branch(pattern, self._test_pattern(pattern, subject))
        return []

    def _test_length(self, node: ast.AST, stars: list[bool], subject: ir.Expression) -> ir.Expression:
        return self._create_operation(
            node, bind_arguments(_fits_sequence_pattern, len(stars), any(stars)), [subject]
        )

    def _test_pattern(self, pattern: ast.pattern, subject: ir.Expression) -> ir.Expression:
        """Return whether `subject` matches `pattern`, which binds no name."""
        match pattern:
            case ast.MatchValue(value):
                return self._test_truth(
                    pattern, self._lower_comparison(pattern, ast.Eq(), subject, self.lower_expression(value))
                )
            case ast.MatchSingleton(constant):
                return self._test_truth(
                    pattern, self._lower_comparison(pattern, ast.Is(), subject, create_constant(constant))
                )
            case ast.MatchOr(patterns):
                return self._join_operands(
                    pattern, [self._test_pattern(each, subject) for each in patterns], True
                )
            case ast.MatchAs(None, None):
                return create_constant(True)
            case ast.MatchSequence(patterns) if ast.MatchStar not in map(type, patterns):
                fits = self._test_length(pattern, [False] * len(patterns), subject)
                tests = [
                    self._test_pattern(each, self._lower_subscript(each, subject, create_constant(index)))
                    for index, each in enumerate(patterns)
                ]
                return self._join_operands(pattern, [fits, *tests], False)
        return self._create_unsupported(pattern, f"the pattern `{ast.unparse(pattern)}`")


def _fits_sequence_pattern(runtime: Runtime, pattern_count: int, has_star: bool, subject: Any) -> bool:
    if type(subject) is SequenceView and subject.kind in (tuple, list):
        stream = (
            subject.stream
            if subject.stream.is_descending is None
            else runtime.slice_stream(subject.stream, 0, pattern_count + 1)
        )
        length = runtime.resolve_pending(runtime.get_length(stream))
    elif isinstance(subject := runtime.force_value(subject), Sequence) and not isinstance(
        subject, (str, bytes)
    ):
        length = len(subject)
    else:
        return False
    return bool(length >= pattern_count - 1 if has_star else length == pattern_count)
