import numpy as np
import pytest

from headrace import fn, types
from support import PerSample, run_op

inflate = fn.experimental.inflate


def _continued(length):
    return b"" if length < 15 else b"\xff" * ((length - 15) // 255) + bytes([(length - 15) % 255])


def _sequence(literals, offset=None, length=4):
    token = bytes([min(len(literals), 15) << 4 | min(length - 4, 15)])
    match = b"" if offset is None else offset.to_bytes(2, "little") + _continued(length - 4)
    return token + _continued(len(literals)) + literals + match


def random_block(rng, size):
    """A block, and the `size` bytes that it holds."""
    block, data = b"", bytearray()
    while len(data) < size - 650:
        literals = rng.bytes(int(rng.choice([0, 1, 15, 40, 270])) if data else 3)
        data += literals
        offset = min(len(data), int(rng.choice([1, 3, 33, 500])))
        length = int(rng.choice([4, 19, 70, 300]))
        block += _sequence(literals, offset, length)
        for _ in range(length):
            data.append(data[-offset])
    rest = rng.bytes(size - len(data))
    return np.frombuffer(block + _sequence(rest), np.uint8), np.frombuffer(data + rest, np.uint8)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_samples_of_their_own_shapes(device, rng):
    shapes = [[50, 30], [1, 1], [0, 4], [10, 200]]
    blocks, data = zip(*(random_block(rng, 2 * height * width) for height, width in shapes))
    results = run_op(inflate, blocks, device=device, shape=PerSample(shapes), dtype=types.INT16)
    for result, shape, expected in zip(results, shapes, data):
        np.testing.assert_array_equal(result, expected.view(np.int16).reshape(shape))


@pytest.mark.parametrize("names", [["sizes"], ["offsets"], ["offsets", "sizes"]])
def test_chunks(device, rng, names):
    blocks, data = zip(*(random_block(rng, 1200) for _ in range(3)))
    sizes = [len(block) for block in blocks]
    places = {"sizes": sizes, "offsets": [0, sizes[0], sizes[0] + sizes[1]]}
    arguments = {f"chunk_{name}": places[name] for name in names}
    batch = [np.concatenate(blocks)] * 2
    results = run_op(inflate, batch, device=device, shape=(30, 40), **arguments)
    np.testing.assert_array_equal(results, [np.reshape(data, (3, 30, 40))] * 2)


def test_the_layout_gains_the_chunks_axis(rng):
    block, _ = random_block(rng, 6)

    def widths(blocks):
        chunks = inflate(blocks, shape=(2, 3), layout="HW", chunk_offsets=0, sequence_axis_name="D")
        return fn.reductions.sum(chunks, axis_names="DH")

    assert run_op(widths, [block])[0].shape == (3,)


def test_what_the_block_does_not_fill_is_zero(device, rng):
    block, data = random_block(rng, 900)
    [result] = run_op(inflate, [block], device=device, shape=1000)
    np.testing.assert_array_equal(result, np.pad(data, (0, 100)))


@pytest.mark.parametrize(
    "block",
    [
        b"",
        b"\xf0\xff\xff",
        b"\x50abc",
        _sequence(bytes(101)),
        _sequence(b"ab", 3) + _sequence(bytes(20)),
        _sequence(b"ab", 1, 200) + _sequence(bytes(20)),
        _sequence(b"ab", 1),
    ],
    ids=["empty", "length", "literals", "too long", "offset", "long match", "no last literals"],
)
def test_damage_is_an_error(device, rng, block):
    batch = [random_block(rng, 100)[0], np.frombuffer(block, np.uint8)]
    with pytest.raises(RuntimeError, match="chunk 0 is no sound LZ4 block"):
        run_op(inflate, batch, device=device, shape=100)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"chunk_sizes": [5, 6]}, "not within"),
        ({"chunk_offsets": [4, 2]}, "not within"),
        ({"chunk_offsets": [0], "chunk_sizes": [1, 1]}, "has 1 values"),
        ({"algorithm": "zstd"}, 'must be "LZ4"'),
    ],
)
def test_wrong_arguments(arguments, cause):
    with pytest.raises((RuntimeError, ValueError), match=cause):
        run_op(inflate, [np.zeros(10, np.uint8)], shape=4, **arguments)
