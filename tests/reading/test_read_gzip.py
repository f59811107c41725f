"""The inflater against zlib, on streams of every kind that zlib can write."""

import random
import zlib

import pytest

from sentisel_fast import _core
from sentisel_fast.reading.streams import blocks

STRATEGIES = [
    zlib.Z_DEFAULT_STRATEGY,
    zlib.Z_FILTERED,
    zlib.Z_HUFFMAN_ONLY,
    zlib.Z_RLE,
    zlib.Z_FIXED,
]
FLUSHES = [
    zlib.Z_NO_FLUSH,
    zlib.Z_PARTIAL_FLUSH,
    zlib.Z_SYNC_FLUSH,
    zlib.Z_FULL_FLUSH,
    zlib.Z_BLOCK,
]
GZIP = 16


def inflate(packed):
    return b"".join(map(bytes, blocks(_core.Stream("a.gz", packed, None))))


def pieces(rng, count):
    """Noise, words, rare bytes with long codes, and repeats from near and from far."""
    history = b"start"
    yield history
    for _ in range(count):
        size = rng.choice([0, 1, 3, 258, 259, 3000, 40_000])
        distance = rng.choice([1, 2, 3, 7, 8, 15, 16, 31, 33, 250, 4096, 32_500])
        match rng.randrange(4):
            case 0:
                piece = rng.randbytes(size)
            case 1:
                piece = b" ".join(rng.choices([b"good", b"lamp", b"a", b"broke"], k=size // 8))
            case 2:
                piece = bytes(rng.choices(range(20), [2**n for n in range(20)], k=size // 4))
            case _:
                piece = (history[-distance:] * (size // distance + 1))[:size]
        history = (history + piece)[-32_768:]
        yield piece


def deflate(rng, level, strategy, count):
    window, memory = rng.choice([9, 10, 12, 15, 15]), rng.randint(1, 9)
    packer = zlib.compressobj(level, zlib.DEFLATED, GZIP + window, memory, strategy)
    packed = [packer.compress(p) + packer.flush(rng.choice(FLUSHES)) for p in pieces(rng, count)]
    return b"".join(packed) + packer.flush()


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("level", range(10))
def test_every_level_and_strategy_inflates_as_in_zlib(level, strategy):
    rng = random.Random(10 * level + strategy)
    members = [deflate(rng, level, strategy, count) for count in (0, 5, 20, 80)]
    expected = [zlib.decompress(member, GZIP + 15) for member in members]
    assert list(map(inflate, members)) == expected
    assert inflate(b"".join(members)) == b"".join(expected)


@pytest.mark.parametrize(("level", "strategy"), [(0, 0), (6, zlib.Z_FIXED), (6, 0)])
def test_damage_is_refused_wherever_zlib_refuses_it(level, strategy):
    rng = random.Random(level + strategy)
    sound = deflate(rng, level, strategy, 12)
    for _ in range(300):
        damaged = bytearray(sound)
        at = rng.randrange(10, len(sound))
        if rng.random() < 0.2:
            del damaged[at:]
        else:
            damaged[at] ^= 1 << rng.randrange(8)
        try:
            expected = zlib.decompress(damaged, GZIP + 15)
        except zlib.error:
            with pytest.raises(ValueError, match="the compressed data is"):
                inflate(bytes(damaged))
        else:
            assert inflate(bytes(damaged)) == expected
