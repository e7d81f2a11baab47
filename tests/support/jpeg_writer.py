"""A baseline JPEG writer, for the files that Pillow cannot make. Slow: keep images small."""

import math
import struct
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

# Blocks across and down an MCU, for each component.
SAMPLINGS = {
    "grey": [(1, 1)],
    "444": [(1, 1), (1, 1), (1, 1)],
    "422": [(2, 1), (1, 1), (1, 1)],
    "440": [(1, 2), (1, 1), (1, 1)],
    "420": [(2, 2), (1, 1), (1, 1)],
}

SOF0, SOF1, DHT, RST0, SOI, EOI, SOS, DQT, DRI = b"\xc0\xc1\xc4\xd0\xd8\xd9\xda\xdb\xdd"
APP0, APP1, APP14, COM = b"\xe0\xe1\xee\xfe"
DC, AC = 0, 1
END_OF_BLOCK, SIXTEEN_ZEROS = 0x00, 0xF0
LONGEST_CODE = 16

ZIGZAG = sorted(range(64), key=lambda i: (i // 8 + i % 8, i if (i // 8 + i % 8) % 2 else -i))
DCT = np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) / 2
DCT[0] /= math.sqrt(2)


@dataclass
class Frame:
    """An image as quantised coefficients, which a test may change."""

    height: int
    width: int
    sampling: list
    quantization: list  # for each component, 64 steps in zigzag order
    blocks: list  # for each component, an array of (down, across, 64) in zigzag order


class Token(NamedTuple):
    table: tuple  # DC or AC, and the slot
    symbol: int
    value: int


def transform(planes, sampling, quantization=(3, 5, 7, 4)):
    """The frame of an HWC array, whose channels are taken as the components.

    A component's quantisation is one step or 64 of them.
    """
    height, width = planes.shape[:2]
    sampling = SAMPLINGS[sampling] if isinstance(sampling, str) else sampling
    most_across, most_down = np.max(sampling, axis=0)
    padding = (0, -height % (8 * most_down)), (0, -width % (8 * most_across)), (0, 0)
    padded = np.pad(planes, padding, mode="edge") - 128.0
    frame = Frame(height, width, sampling, [], [])
    for component, (across, down) in enumerate(sampling):
        plane = padded[:: most_down // down, :: most_across // across, component]
        tiles = plane.reshape(plane.shape[0] // 8, 8, -1, 8).swapaxes(1, 2)
        coefficients = (DCT @ tiles @ DCT.T).reshape(*tiles.shape[:2], 64)[..., ZIGZAG]
        steps = np.broadcast_to(quantization[component], 64)
        frame.quantization.append(steps)
        frame.blocks.append(np.rint(coefficients / steps).astype(int))
    return frame


def fitted_lengths(counts):
    """Short codes for common symbols, as an optimising encoder gives them."""
    total = sum(counts.values())
    return {symbol: math.ceil(math.log2((total + 1) / n)) for symbol, n in counts.items()}


def equal_lengths(length):
    return lambda counts: dict.fromkeys(counts, length)


def random_lengths(rng, shortest=1):
    return lambda counts: {s: int(rng.integers(shortest, LONGEST_CODE + 1)) for s in counts}


def marker(code):
    return bytes([0xFF, code])


def segment(code, payload):
    return marker(code) + struct.pack(">H", len(payload) + 2) + payload


JFIF = segment(APP0, b"JFIF\0\1\1\0\0\1\0\1\0\0")


def adobe(color_transform):
    return segment(APP14, b"Adobe\0\x64\0\0\0\0" + bytes([color_transform]))


def write_jpeg(
    frame,
    *,
    code_lengths=fitted_lengths,
    dc_slots=(0, 1, 1, 0),
    ac_slots=(0, 1, 1, 0),
    ids=(1, 2, 3, 4),
    restart_interval=0,
    fill_bytes=0,
    padding_bit="1",
    metadata=JFIF,
):
    """The bytes of a file of one scan.

    `code_lengths` maps the counts of a table's symbols to the lengths wished for them. Components
    with the same slot share a table. `fill_bytes` go before each marker from the scan's on.
    """
    intervals = _tokenize(frame, dc_slots, ac_slots, restart_interval)
    counts = {}
    for tokens in intervals:
        for token in tokens:
            counts.setdefault(token.table, Counter())[token.symbol] += 1
    codes = {table: _assign_codes(code_lengths(counts[table])) for table in counts}

    fill = b"\xff" * fill_bytes
    parts = [marker(SOI), metadata, _quantization_tables(frame), _frame_header(frame, ids)]
    parts += [_huffman_table(table, codes[table]) for table in codes]
    if restart_interval:
        parts.append(segment(DRI, struct.pack(">H", restart_interval)))
    parts += [fill, _scan_header(len(frame.blocks), ids, dc_slots, ac_slots)]
    for index, tokens in enumerate(intervals):
        ending = EOI if index == len(intervals) - 1 else RST0 + index % 8
        parts += [_pack(tokens, codes, padding_bit), fill, marker(ending)]
    return b"".join(parts)


def _mcus(frame):
    """Yields each MCU as a list of (component, block)."""
    if len(frame.blocks) == 1:
        # A lone component is not interleaved, whatever its factors.
        blocks = frame.blocks[0][: math.ceil(frame.height / 8), : math.ceil(frame.width / 8)]
        yield from ([(0, block)] for block in blocks.reshape(-1, 64).tolist())
        return
    first_across, first_down = frame.sampling[0]
    rows, columns = frame.blocks[0].shape[:2]
    for y, x in np.ndindex(rows // first_down, columns // first_across):
        yield [
            (component, frame.blocks[component][y * down + row, x * across + column].tolist())
            for component, (across, down) in enumerate(frame.sampling)
            for row in range(down)
            for column in range(across)
        ]


def _tokenize(frame, dc_slots, ac_slots, restart_interval):
    """The tokens of each restart interval."""
    intervals = []
    for index, mcu in enumerate(_mcus(frame)):
        if index == 0 or (restart_interval and index % restart_interval == 0):
            intervals.append([])
            predictors = [0] * len(frame.blocks)
        for component, block in mcu:
            difference = block[0] - predictors[component]
            predictors[component] = block[0]
            dc_table = DC, dc_slots[component]
            intervals[-1].append(Token(dc_table, difference.bit_length(), difference))
            intervals[-1].extend(_ac_tokens(block, (AC, ac_slots[component])))
    return intervals


def _ac_tokens(block, table):
    zeros = 0
    for value in block[1:]:
        if value == 0:
            zeros += 1
            continue
        yield from [Token(table, SIXTEEN_ZEROS, 0)] * (zeros // 16)
        yield Token(table, (zeros % 16) << 4 | value.bit_length(), value)
        zeros = 0
    if zeros:
        yield Token(table, END_OF_BLOCK, 0)


def _assign_codes(wished_lengths):
    """Canonical codes as strings of bits, shortest first, lengthened until they fit."""
    lengths = {symbol: min(length, LONGEST_CODE) for symbol, length in wished_lengths.items()}
    while sum(2.0**-length for length in lengths.values()) >= 1:
        lengths[min(lengths, key=lengths.get)] += 1
    codes = {}
    used = 0
    for symbol in sorted(lengths, key=lengths.get):
        codes[symbol] = format(used, f"0{LONGEST_CODE}b")[: lengths[symbol]]
        used += 1 << (LONGEST_CODE - lengths[symbol])
    return codes


def _value_bits(value):
    size = value.bit_length()
    return format(value if value > 0 else value + (1 << size) - 1, f"0{size}b") if size else ""


def _pack(tokens, codes, padding_bit):
    bits = "".join(codes[table][symbol] + _value_bits(value) for table, symbol, value in tokens)
    bits += padding_bit * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8, "big").replace(b"\xff", b"\xff\0")


def _is_wide(steps):
    return bool(steps.max() > 255)


def _quantization_tables(frame):
    tables = [
        bytes([_is_wide(steps) << 4 | slot]) + steps.astype(f">u{1 + _is_wide(steps)}").tobytes()
        for slot, steps in enumerate(frame.quantization)
    ]
    return segment(DQT, b"".join(tables))


def _frame_header(frame, ids):
    payload = struct.pack(">BHHB", 8, frame.height, frame.width, len(frame.sampling))
    for component, (across, down) in enumerate(frame.sampling):
        payload += bytes([ids[component], across << 4 | down, component])
    return segment(SOF1 if any(map(_is_wide, frame.quantization)) else SOF0, payload)


def _huffman_table(table, codes):
    kind, slot = table
    lengths = Counter(map(len, codes.values()))
    counts = [lengths[length] for length in range(1, LONGEST_CODE + 1)]
    return segment(DHT, bytes([kind << 4 | slot, *counts, *codes]))


def _scan_header(count, ids, dc_slots, ac_slots):
    payload = bytes([count])
    for component in range(count):
        payload += bytes([ids[component], dc_slots[component] << 4 | ac_slots[component]])
    return segment(SOS, payload + bytes([0, 63, 0]))
