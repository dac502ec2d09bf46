"""Kronecker substitution: the non-negative coefficients of a polynomial as the digits of one integer."""


def get_coefficient_width(total_weight: int) -> int:
    """Return a number of bits, a multiple of 8, that holds any weight up to `total_weight` with room to spare."""
    return total_weight.bit_length() // 8 * 8 + 16


def unpack_coefficients(packed_weight: int, width: int) -> dict[int, int]:
    """Return the nonzero digits of `width` bits in `packed_weight`, by their exponents."""
    digits = [int.from_bytes(digit, "little") for digit in _split_digits(packed_weight, width)]
    return {exponent: digit for exponent, digit in enumerate(digits) if digit}


def spread_coefficients(packed_weight: int, width: int, factor: int) -> int:
    """Return `packed_weight` with the exponent of each digit multiplied by `factor`."""
    return int.from_bytes(
        bytes(width // 8 * (factor - 1)).join(_split_digits(packed_weight, width)), "little"
    )


def _split_digits(packed_weight: int, width: int) -> list[bytes]:
    data, byte_count = packed_weight.to_bytes((packed_weight.bit_length() + 7) // 8, "little"), width // 8
    return [data[start : start + byte_count] for start in range(0, len(data), byte_count)]
