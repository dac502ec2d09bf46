"""Finding the AST of a function, and proving that it is the code that Python would run."""

import __future__

import ast
import linecache
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType

from ...symbolic.work import UnsupportedOperationError

type FunctionNode = ast.FunctionDef | ast.Lambda


def find_function_node(function: FunctionType) -> tuple[FunctionNode, list[str]]:
    """Return the AST of `function` and the lines of its file. Compiling them reproduces its code object."""
    code, has_source = function.__code__, False
    for lines in _iterate_source_candidates(function):
        has_source = has_source or bool(lines)
        if lines and (node := _match_function_node("".join(lines), code)):
            return node, lines
    problem = "has changed in its file since it was defined" if has_source else "has no source text"
    raise UnsupportedOperationError(f"calls {function.__name__}, which {problem}")


def _iterate_source_candidates(function: FunctionType) -> Iterator[list[str]]:
    code = function.__code__
    yield linecache.getlines(code.co_filename, function.__globals__)  # files, notebooks and doctests
    import inspect  # slow to import; it also reloads edited files and finds the input of the REPL

    try:
        yield inspect.findsource(function)[0]
    except OSError, TypeError:
        return


@lru_cache(maxsize=8)
def _parse_module(text: str) -> ast.Module | None:
    try:
        return ast.parse(text)
    except SyntaxError, ValueError:
        return None


@lru_cache(maxsize=256)
def _match_function_node(text: str, code: CodeType) -> FunctionNode | None:
    if (module := _parse_module(text)) is None:
        return None
    line = code.co_firstlineno
    statements = [each for each in module.body if _get_first_line(each) <= line <= (each.end_lineno or 0)]
    # A notebook compiles each statement alone, a module all together; imported names then compile differently.
    if not any(_compiles_to(body, code) for body in (statements, module.body)):
        return None
    nodes = [
        node
        for statement in statements
        for node in ast.walk(statement)
        if isinstance(node, (ast.FunctionDef, ast.Lambda))
        and _get_first_line(node) == line
        and getattr(node, "name", "<lambda>") == code.co_name
    ]
    if len(nodes) > 1:  # several lambdas on one line: the innermost whose body spans every instruction
        spans = [
            span
            for span in code.co_positions()
            if None not in span and (span[0], span[2]) != (span[1], span[3])
        ]
        nodes = [node for node in nodes if spans and all(_contains_span(node, *span) for span in spans)]  # type: ignore[arg-type]
    return nodes[-1] if nodes else None


def _get_first_line(node: ast.stmt | ast.expr) -> int:
    return min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))])


def _contains_span(node: FunctionNode, line: int, end_line: int, column: int, end_column: int) -> bool:
    body = node.body if isinstance(node, ast.Lambda) else node
    body_end = body.end_lineno or 0, body.end_col_offset or 0
    return (body.lineno, body.col_offset) <= (line, column) and (end_line, end_column) <= body_end


def _compiles_to(statements: list[ast.stmt], code: CodeType) -> bool:
    """Return whether the compiled `statements` contain a code object equal to `code`, source positions included."""
    flags = code.co_flags & __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    try:
        candidates = [compile(ast.Module(statements, []), code.co_filename, "exec", flags, dont_inherit=True)]
    except SyntaxError:
        return False
    for candidate in candidates:
        candidates += [constant for constant in candidate.co_consts if type(constant) is CodeType]
    return code in candidates
