"""Vectors as bytes, and arithmetic on them without NumPy, which takes too long to import."""

import math
from collections.abc import Iterable, Iterator, Sequence

DIMENSIONS = 384
#: The length of a vector's signs, at one bit for each dimension.
SIGN_BYTES = DIMENSIONS // 8
# One byte for each part of a unit vector. Hardly any part lies outside the range of about 0.3.
_SCALE, _ZERO = 400, 128
_SIGN_DIGITS = b"0" * _ZERO + b"1" * _ZERO
_BIT_COUNTS = bytes([byte.bit_count() for byte in range(256)])
# All 256 bytes as one number, and the factor that repeats a byte 256 times.
_EVERY_BYTE, _ONES = int.from_bytes(bytes(range(256))), int.from_bytes(b"\1" * 256)

Vector = Sequence[float]


def unit(vector: Vector) -> list[float]:
    """Return a vector of length 1 in the same direction."""
    length = math.hypot(*vector) or 1.0
    return [part / length for part in vector]


def weighted_sum(terms: Iterable[tuple[float, Vector]]) -> list[float]:
    """Return the sum of vectors, each multiplied by its weight."""
    total = [0.0] * DIMENSIONS
    for weight, vector in terms:
        total = [so_far + weight * part for so_far, part in zip(total, vector, strict=True)]
    return total


def pack(vector: Vector) -> bytes:
    """Return a vector's direction, in one byte for each dimension."""
    return bytes([max(0, min(255, round(part * _SCALE) + _ZERO)) for part in unit(vector)])


def unpack(packed: bytes) -> list[float]:
    """Return the unit vector that :func:`pack` stored."""
    return [(byte - _ZERO) / _SCALE for byte in packed]


def signs(packed: bytes) -> bytes:
    """Return a bit for each dimension of a packed vector, set where it is not negative."""
    return int(packed.translate(_SIGN_DIGITS), 2).to_bytes(SIGN_BYTES)


def similarities(vector: Vector, others: dict[int, bytes]) -> dict[int, float]:
    """Return the cosine between a vector and each of some packed ones."""
    # Between unit vectors the distance gives the cosine, and math.dist runs at the speed of C.
    point = tuple(part * _SCALE + _ZERO for part in unit(vector))
    return {key: 1 - (math.dist(point, packed) / _SCALE) ** 2 / 2 for key, packed in others.items()}


def sign_distances(vector: Vector, all_signs: bytes) -> bytes:
    """Return, for each vector whose signs are given, how many differ from this vector's.

    Only the larger half of its parts is compared: the sign of a small part is noise.
    """
    largest = sorted(range(DIMENSIONS), key=lambda at: -abs(vector[at]))[: DIMENSIONS // 2]
    compared = sum(1 << (DIMENSIONS - 1 - at) for at in largest).to_bytes(SIGN_BYTES)
    own = signs(pack(vector))
    # One large number serves as a row of counters, a byte for each vector. None can pass 192.
    counters = 0
    for at in range(SIGN_BYTES):
        differing_bits = (_EVERY_BYTE ^ own[at] * _ONES) & compared[at] * _ONES
        count_by_byte = differing_bits.to_bytes(256).translate(_BIT_COUNTS)
        counters += int.from_bytes(all_signs[at::SIGN_BYTES].translate(count_by_byte))
    return counters.to_bytes(len(all_signs) // SIGN_BYTES)


def in_rising_order(distances: bytes) -> Iterator[int]:
    """Yield the positions of the distances, the smallest first, without sorting them all."""
    for distance in range(256):
        at = distances.find(distance)
        while at >= 0:
            yield at
            at = distances.find(distance, at + 1)
