"""The settings that a `set` statement changes."""

from ...core.errors import DiceError, truncate_text
from .values import Value

_POSITION_ORDERS = "highest first", "lowest first"


class Settings:
    highest_first = True
    explode_depth = 2
    max_call_depth = 10
    cache_key = ""  # identifies the values above; a string, because its hash is stored

    def restore_defaults(self) -> None:
        vars(self).clear()

    def set_value(self, setting: str, value: Value | str) -> None:
        """Execute `set "setting" to value`."""
        if setting == "position order":
            if value not in _POSITION_ORDERS:
                raise DiceError('The position order can only be "highest first" or "lowest first".')
            self.highest_first = value == _POSITION_ORDERS[0]
        elif setting not in ("explode depth", "maximum function depth"):
            raise DiceError(
                f'There is no setting called "{truncate_text(setting)}".',
                'The settings are "position order", "explode depth" and "maximum function depth".',
            )
        elif not isinstance(value, int) or value < 1:
            raise DiceError(
                f"The {setting} must be a number, 1 or more.", f'For example: set "{setting}" to 5'
            )
        elif setting == "explode depth":
            self.explode_depth = value
        else:
            self.max_call_depth = value
        self.cache_key = f"{self.highest_first} {self.explode_depth:x} {self.max_call_depth:x}"
