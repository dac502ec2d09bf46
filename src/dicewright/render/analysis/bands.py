"""The outputs of `odds` and `run`, divided into bands."""

from collections.abc import Sequence
from typing import Any

from ...analysis.statistic import create_band_statistic
from ...analysis.sweep_result import Sweep, tabulate_outputs
from ...api.bands import BandClassifier
from ...api.output import Output
from ...core.errors import DiceError
from ...inputs.bands import parse_bands
from ..distribution.export import serialize_output
from .export import serialize_value


def tabulate_bands(outputs: Sequence[Output], bands: str, view: str = "normal") -> Sweep:
    """Return the chance of each band for each output. At least and at most follow the declared order."""
    if view == "summary":
        raise DiceError(
            "A summary shows no chances, so it cannot be divided into bands.", "Use another view."
        )
    classifier = BandClassifier(parse_bands(bands))
    return tabulate_outputs(
        outputs, create_band_statistic(classifier, "exactly" if view == "normal" else view)
    )


def serialize_banded_outputs(
    outputs: Sequence[Output], table: Sweep, view: str, exact: bool
) -> dict[str, Any]:
    """Return the JSON document of `odds` and `run`, with each output's "odds" taken from `table`."""
    return {
        "view": view,
        "outputs": [
            serialize_output(output, None, exact) | {"odds": list(serialize_value(cell.value, exact).items())}
            for output, cell in zip(outputs, table.cells)
        ],
    }
