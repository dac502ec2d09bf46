"""How each function was evaluated, for `run --explain`."""

from ...core.budget import format_count


class FunctionProfile:
    """The work counters of one function definition."""

    call_count = 0
    cache_miss_count = 0
    interpreted_case_count = 0
    compiled_case_count = 0
    symbolic_path_count = 0
    symbolic_case_count = 0  # the cases that those paths cover
    inlined_call_count = 0
    is_called_directly = False  # by compiled code, which does not count its calls
    fallback_reason = ""  # why symbolic execution was abandoned

    def format_lines(self, display_name: str) -> list[str]:
        cache_hit_count = self.call_count - self.cache_miss_count
        cache_hits = f", {cache_hit_count:,} answered from the cache" if cache_hit_count else ""
        lines = [
            f"{display_name}: {_pluralize(self.call_count + self.inlined_call_count, 'call')}{cache_hits}."
        ]
        if self.is_called_directly:
            lines.append("  Compiled with its callers, whose calls of it are not counted.")
        if self.inlined_call_count:
            lines.append(
                f"  Executed symbolically in its caller: {_pluralize(self.inlined_call_count, 'call')}."
            )
        if self.symbolic_case_count:
            paths, rolls = (
                _pluralize(self.symbolic_path_count, "path"),
                _pluralize(self.symbolic_case_count, "roll"),
            )
            lines.append(f"  Executed symbolically: {paths} for {rolls}.")
        if self.compiled_case_count:
            lines.append(
                f"  Compiled, and run once for each of {_pluralize(self.compiled_case_count, 'case')}."
            )
        if self.interpreted_case_count:
            lines.append(f"  Interpreted once for each of {_pluralize(self.interpreted_case_count, 'case')}.")
        if self.fallback_reason:
            lines.append(f"  Not executed symbolically: {self.fallback_reason}")
        return lines


def _pluralize(count: int, noun: str) -> str:
    return f"{format_count(count)} {noun}{'s' * (count != 1)}"
