"""Typed access to the fields of a request."""

from collections.abc import Collection

from ..core.errors import DiceError


class RequestFields:
    """The values of the page's controls: strings as typed, and booleans. A wrong type raises DiceError."""

    def __init__(self, values: object) -> None:
        if not isinstance(values, dict):
            raise DiceError("The request and its values must be JSON objects.")
        self._values = values

    def get_text(self, name: str) -> str:
        value = self._values.get(name, "")
        if not isinstance(value, str):
            raise DiceError(f'The field "{name}" must be text.')
        return value

    def get_optional_text(self, name: str) -> str | None:
        """Return the text of the field `name`, or None if it is blank."""
        text = self.get_text(name)
        return text if text.strip() else None

    def get_text_mapping(self, name: str) -> dict[str, str]:
        nested_fields = RequestFields(self._values.get(name, {}))
        return {key: nested_fields.get_text(key) for key in nested_fields._values}

    def get_flag(self, name: str) -> bool:
        value = self._values.get(name, False)
        if not isinstance(value, bool):
            raise DiceError(f'The field "{name}" must be true or false.')
        return value

    def get_choice(self, name: str, choices: Collection[str]) -> str:
        """Return the value of the field `name`, which must be in `choices`. The default is the first choice."""
        value = self.get_text(name) or next(iter(choices))
        if value not in choices:
            raise DiceError(f'The field "{name}" must be one of: {", ".join(choices)}.')
        return value
