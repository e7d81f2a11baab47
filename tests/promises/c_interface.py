"""The functions, types, constants and macros of the C headers, which hold the plugin interface."""

import re

from .probe import printed_lines
from .snapshot import NEEDS, REPOSITORY, compact

_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_DIRECTIVE = re.compile(r"^#.*", re.MULTILINE)
_MACRO = re.compile(r"^#define (HR_\w+)(.*)", re.MULTILINE)
_FUNCTION = re.compile(r"HR_API ([^(]*?)(\w+)(\([^;]*?\))(?:\s*__attribute__[^;]*)?;")
_ENUM = re.compile(r"enum (?:\w+ )?\{(.*?)\}", re.DOTALL)
_STRUCT = re.compile(r"struct (\w+) \{(.*?)\}", re.DOTALL)
_ALIAS = re.compile(r"typedef ([^{;]*?)(\w+);")
_PARAMETER_NAME = re.compile(r"(?<=[\w*])(?: |(?<=\*))\w+(?=[,)[])")
_MEMBER_NAME = re.compile(r"(\w+)(?:[,)[]|$)")
_GROWS = "size_t struct_size"
# Only the library makes the first three, and an operator states the size of the last.
_MAY_ALSO_GROW = ("hr_operator_info", "hr_arg_info", "hr_graph_output", "hr_plugin_arg")


def _numbered(items):
    return [f"{place}:{compact(item)}" for place, item in enumerate(items, 1)]


def _describe_macro(body):
    """A list of initial values may grow with its struct."""
    if values := re.fullmatch(r" +\{(.*)\}", body):
        return {"lists": _numbered(values[1].split(","))}
    return {"is": [compact(body)]}


def _members(body):
    return [compact(member) for member in body.split(";")[:-1]]


def _offsets(headers, structs):
    """For each struct, the compiler's offset of each declaration in it, and then its size."""
    lines = [f'#include "{header}"' for header in ("stddef.h", "stdio.h", *headers)]
    lines.append("int main(void) {")
    for name, members in structs.items():
        for member in members:
            lines.append(f'printf("%zu ", offsetof({name}, {_MEMBER_NAME.search(member)[1]}));')
        lines.append(f'printf("%zu\\n", sizeof({name}));')
    return map(str.split, printed_lines("\n".join([*lines, "}"])))


def _describe_struct(name, members, offsets):
    """A member's bytes include the padding after it. An old program leaves anything there, so a
    new member may not move in."""
    may_grow = members[0].startswith(_GROWS) or name in _MAY_ALSO_GROW
    places = zip(members, offsets, offsets[1:])
    return {
        "has": [f"{start}-{end}:{member}" for member, start, end in places],
        NEEDS: [] if may_grow else [f"{offsets[-1]} bytes"],
    }


def _describe_code(text):
    for result, name, parameters in _FUNCTION.findall(text):
        yield name, {"function": [compact(result + _PARAMETER_NAME.sub("", compact(parameters)))]}
    for meaning, name in _ALIAS.findall(text):
        yield name, {"is": [compact(meaning)]}
    for name in re.findall(r"typedef enum (\w+)", text):
        yield name, {"is": ["enum"]}
    for body in _ENUM.findall(text):
        for constant in filter(str.strip, body.split(",")):
            name, value = constant.split("=")  # each needs an explicit value
            yield name.strip(), {"is": [compact(value)]}


def describe_headers(headers):
    text = "".join(header.read_text() for header in headers)
    text = _COMMENT.sub("", text).replace("\\\n", " ")
    interface = {name: _describe_macro(body) for name, body in _MACRO.findall(text)}
    code = _DIRECTIVE.sub("", text)
    interface.update(_describe_code(code))
    structs = {name: _members(body) for name, body in _STRUCT.findall(code)}
    for (name, members), offsets in zip(structs.items(), _offsets(headers, structs)):
        interface[name] = _describe_struct(name, members, offsets)
    return interface


def describe():
    headers = sorted(REPOSITORY.glob("include/headrace/*.h"))
    return {"headers": {"has": [header.name for header in headers]}, **describe_headers(headers)}
