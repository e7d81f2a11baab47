"""Writes pipelines as DALI serializes them, for the tests that run without it."""

from headrace import _native
from support.databases import field


def encode_argument(name, values):
    """The fields' numbers are those of src/graph/dali/definition.c."""
    numbers = {float: 3, int: 4, bytes: 5}
    items = [field(numbers[type(value)], value) for value in values]
    if len(items) > 1:
        items = [field(7, field(1, b"element") + item) for item in items]
    return field(1, name.encode()) + b"".join(items)


def encode_tensor(place, output):
    return field(1, b"%d[%d]" % (place, output)) + field(2, b"cpu")


def encode_operator(place, schema, inputs, arguments):
    parts = [field(1, schema.encode()), field(6, place // 2)]
    parts += [field(2, encode_tensor(*edge)) for edge in inputs]
    parts += [field(3, encode_tensor(place, output)) for output in range(16)]
    for name, kind, value in arguments:
        if kind is None:
            parts.append(field(2, encode_tensor(*value) + field(4, name.encode())))
        else:
            parts.append(field(4, encode_argument(name, value)))
    return b"".join(parts)


def encode_pipeline(operators):
    output = field(7, encode_tensor(len(operators) - 1, 0))
    return field(2, 4) + b"".join(field(5, each) for each in operators) + output + field(9, 1)


def translate(ours):
    calls, _, _ = _native.deserialize(ours)
    return encode_pipeline(
        [
            encode_operator(place, operator, inputs, arguments)
            for place, (operator, _, _, inputs, arguments) in enumerate(calls)
        ]
    )
