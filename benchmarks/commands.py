"""The time of each command line in workloads.py: through the Python API, the CLI and the server.

python benchmarks/commands.py [TEXT ...]  the command lines that contain any TEXT, or all
python benchmarks/commands.py startup     the smallest commands against importing flint, in CPU time

API is the library call in a fresh process, without importing the function. CLI includes start-up and
printing. Server is one request of the page to a server that has imported every tool; the page has no export
formats, and no field for some options. Each is a wall time: the least of as many runs as the environment
variable ROUND_COUNT says, 1 by default. Needs a Unix, and the built page.
"""

import os
import re
import shlex
import subprocess
import sys
from functools import partial
from time import perf_counter

from workloads import WORKLOADS

import dicewright as dw

ROUND_COUNT = int(os.environ.get("ROUND_COUNT", "1"))
MAX_LABEL_LENGTH = 90
FLAGS = "--exact", "--keep", "--keep-order"
STARTUP_JOBS = (
    ["-c", "import flint, argparse, fractions"],
    ["-c", "import flint"],
    ["-m", "dicewright", "3d6"],
    ["-m", "dicewright", "run", "-e", "output 3d6"],
)
STARTUP_RUN_COUNT = 25
# The page's name for an option, where it is not the command's.
FIELD_NAMES = {"with": "dice", "max_dice": "most", "on": "roll", "keep_order": "keepOrder"}
TOOL_NAMES = {"run": "odds", "roll": "odds", "formula": "formulas"}
WARM_UP_TOOLS = "sweep", "tune", "make", "table", "range", "match", "relabel", "formulas"


def parse_command(command):
    """Return the name, the operands, the NAME=VALUE parameters and the options of a command line."""
    name, *arguments = shlex.split(command)
    operands, parameters, options = [], {}, {}
    for argument in (remaining := iter(arguments)):
        if argument.startswith("--"):
            options[argument[2:].replace("-", "_")] = argument in FLAGS or next(remaining)
        elif assignment := re.fullmatch(r"([A-Za-z]+)=(.*)", argument):
            parameters[assignment[1]] = assignment[2]
        elif argument != "-e":
            operands.append(argument)
    return name, operands, parameters, options


def create_api_calls(command):
    """Return the library calls that compute what `command` prints."""
    name, operands, parameters, options = parse_command(command)
    options = {key: value for key, value in options.items() if key not in ("format", "view")}
    match name, *operands:
        case ("odds" | "run" | "roll", *texts):
            options.pop("bands", None)
            repeat_count = int(options.pop("times", 1))
            function = partial(getattr(dw, name), parameters=parameters, **options)
            return [partial(function, text) for text in texts * repeat_count]
        case ("sweep" | "tune", source):
            return [partial(getattr(dw, f"{name}_parameters"), source, parameters, **options)]
        case ("formula", "derive", text):
            return [partial(dw.derive, text, **parameters)]
        case ("make", target):
            return [partial(dw.make, target, options.pop("with"), **options)]
        case ("table", entries):
            return [partial(dw.build_random_table, entries, options.pop("on", None), **options)]
    function = dw.dice_for_range if name == "range" else getattr(dw, name)
    return [partial(function, *operands, **parameters, **options)]


def create_request_fields(command):
    """Return the request that the page sends for `command`."""
    name, operands, parameters, options = parse_command(command)
    fields = {FIELD_NAMES.get(key, key): value for key, value in options.items()}
    match name, *operands:
        case ("odds" | "run" | "roll" | "sweep" | "tune", *texts):
            text = "\n".join(texts * int(options.get("times", 1)))
            language = "anydice" if "output" in text else "notation"
            fields |= {"text": text, "language": language, "parameters": parameters, "roll": name == "roll"}
        case ("formula", entry_name, *texts):
            fields |= {"name": entry_name, "expression": "".join(texts), "values": parameters}
        case ("range", low, high):
            fields |= {"low": low, "high": high}
        case (_, operand):
            fields[{"table": "entries", "relabel": "dice"}.get(name, "target")] = operand
    return fields | {"tool": TOOL_NAMES.get(name, name)}


def run_api_calls(command):
    """Print the seconds that the calls for `command` take, and exit with the status that the CLI would."""
    calls = create_api_calls(command)
    start_time = perf_counter()
    try:
        for call in calls:
            call()
    except dw.DiceError:
        sys.exit(2)
    finally:
        print(perf_counter() - start_time)


def run_python(arguments, workload, stdout):
    """Return any piped standard output, the wall time in seconds and the peak memory in megabytes."""
    start_time = perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=stdout, stderr=subprocess.DEVNULL) as process:
        output = process.stdout and process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if (exit_status := os.waitstatus_to_exitcode(status)) != (2 if workload.is_refused else 0):
        sys.exit(f"Exit status {exit_status} from python {shlex.join(arguments)}")
    return output, perf_counter() - start_time, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)


def measure_processes(workload):
    """Return the seconds through the API and the CLI, and the CLI's peak memory in megabytes."""
    api_output, _, _ = run_python([__file__, "api", workload.command], workload, subprocess.PIPE)
    arguments = ["-m", "dicewright", *shlex.split(workload.command)]
    _, cli_seconds, megabytes = run_python(arguments, workload, subprocess.DEVNULL)
    return float(api_output), cli_seconds, megabytes


def measure_server(workloads):
    """Return the seconds for each of `workloads`, on a new server so that no result is cached."""
    from web import measure_request, run_local_server

    with run_local_server() as url:
        for tool in WARM_UP_TOOLS:
            measure_request(url, {"tool": tool, "name": "unknown"}, is_refused=True)
        return [
            measure_request(url, create_request_fields(command), is_refused)[0]
            for command, is_refused in workloads
        ]


def format_label(workload):
    label = re.sub(r"(\w+:\d+,){8,}\S+", lambda match: f"({match[0].count(':')} entries)", workload.command)
    if len(label) > MAX_LABEL_LENGTH:
        label = f"{label[:30]} ... {label[35 - MAX_LABEL_LENGTH :]}"
    return f"`{label}`" + workload.is_refused * ", refused"


def print_workload_times(workloads):
    # A child's peak memory starts at this process's, so the server's large responses are read last.
    process_rounds = [list(map(measure_processes, workloads)) for _ in range(ROUND_COUNT)]
    server_rounds = [measure_server(workloads) for _ in range(ROUND_COUNT)]
    print("| Command | API, ms | CLI, ms | Server, ms | Memory, MB |\n|---|--:|--:|--:|--:|")
    for workload, process_runs, server_times in zip(workloads, zip(*process_rounds), zip(*server_rounds)):
        api_seconds, cli_seconds, megabytes = map(min, zip(*process_runs))
        times = (f"{1000 * seconds:,.0f}" for seconds in (api_seconds, cli_seconds, min(server_times)))
        print("|", " | ".join([format_label(workload), *times, str(megabytes)]), "|")


def measure_cpu_time(arguments):
    with subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        _, _, usage = os.wait4(process.pid, 0)
    return usage.ru_utime + usage.ru_stime


def print_startup_ratios():
    """Print the best CPU time of each of STARTUP_JOBS, run in turn so that they share any load."""
    samples = [list(map(measure_cpu_time, STARTUP_JOBS)) for _ in range(STARTUP_RUN_COUNT)]
    best_times = list(map(min, zip(*samples)))
    for arguments, seconds in zip(STARTUP_JOBS, best_times):
        print(f"{seconds * 1000:.1f} ms  {seconds / best_times[0]:.2f}x  python {shlex.join(arguments)}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["startup"]:
            print_startup_ratios()
        case ["api", command_line]:
            run_api_calls(command_line)
        case patterns:
            print_workload_times(
                [item for item in WORKLOADS if not patterns or any(text in item.command for text in patterns)]
            )
