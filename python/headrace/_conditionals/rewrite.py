"""Replaces the conditions and calls in one function's syntax tree. Nodes keep their lines.

Functions inside it are left alone, and are converted when they are called.
"""

from __future__ import annotations

import ast
import copy
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar, Union

from . import jumps

Function = Union[ast.FunctionDef, ast.Lambda]
RUNTIME = "_headrace"

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_Node = TypeVar("_Node", bound=ast.AST)

# The blocks run in the function's own frame, so a condition that is no DataNode changes nothing.
_IF = """
{this} = _headrace_frame.begin(TEST, VARIABLES)
if {this}.runs_body: BODY
if {this}.forks: TARGETS = {this}.switch()
if {this}.runs_else: ORELSE
if {this}.forks: TARGETS = {this}.finish()
"""
_BODY = f"""
{jumps.RESULT} = None
with {RUNTIME}.Frame() as _headrace_frame: BODY
return {RUNTIME}.read({jumps.RESULT})
"""


class _Filler(ast.NodeTransformer):
    def __init__(self, parts: dict[str, Any]) -> None:
        self._parts = parts

    def visit_Name(self, node: ast.Name) -> Any:
        return self._parts.get(node.id, node)

    def visit_Expr(self, node: ast.Expr) -> Any:
        filled = self.visit(node.value)
        if isinstance(filled, list):
            return filled or ast.Pass()
        node.value = filled
        return node


def _statements(template: str, place: ast.AST, **parts: Any) -> list[ast.stmt]:
    """The template at that place, with each name in ``parts`` replaced by its node or block."""
    module = ast.parse(template)
    for node in ast.walk(module):
        ast.copy_location(node, place)
        if hasattr(node, "lineno"):
            # Python would report a method's call at the end of a long place.
            vars(node).update(end_lineno=node.lineno, end_col_offset=vars(node)["col_offset"])
    return list(_Filler(parts).visit(module).body)


def _expression(template: str, place: ast.AST, **parts: Any) -> Any:
    return vars(_statements(template, place, **parts)[0])["value"]


def _walk_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes and those below them, but for the insides of other scopes."""
    for node in nodes:
        yield node
        if not isinstance(node, (*_DEFINITIONS, ast.Lambda, ast.comprehension)):
            yield from _walk_scope(ast.iter_child_nodes(node))


def _is_fixed(place: ast.AST, assigned: set[str]) -> bool:
    """Whether the expression names the same place before, between and after the blocks."""
    if isinstance(place, ast.Attribute):
        return _is_fixed(place.value, assigned)
    if isinstance(place, ast.Subscript):
        return _is_fixed(place.value, assigned) and _is_fixed(place.slice, assigned)
    if isinstance(place, ast.UnaryOp):
        return _is_fixed(place.operand, assigned)
    return place.id not in assigned if isinstance(place, ast.Name) else type(place) is ast.Constant


def _targets(block: list[ast.stmt]) -> list[str]:
    """The variables, attributes and items that the block assigns to, as source text."""
    nodes = list(_walk_scope(block))
    stores = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    names = {node.id for node in stores if isinstance(node, ast.Name)}
    names |= {node.name for node in nodes if isinstance(node, _DEFINITIONS)}
    return sorted(names | {ast.unparse(node) for node in stores if _is_fixed(node, names)})


def _can_defer(nodes: Iterable[ast.expr]) -> bool:
    """Whether the expressions would mean the same inside a lambda."""
    return not any(
        isinstance(node, (ast.NamedExpr, ast.Yield, ast.YieldFrom))
        or (isinstance(node, ast.Name) and node.id in ("super", "locals", "vars", "eval"))
        for node in _walk_scope(nodes)
    )


class _Rewriter(ast.NodeTransformer):
    def __init__(self, variables: Iterable[str]) -> None:
        self._variables = set(variables)
        self._numbers = itertools.count()
        self.declarations: list[ast.stmt] = []

    def _keep(self, node: _Node) -> _Node:
        return node

    visit_FunctionDef = visit_AsyncFunctionDef = visit_ClassDef = visit_Lambda = _keep
    visit_MatchValue = visit_MatchClass = visit_MatchMapping = _keep

    def _hoist(self, node: ast.stmt) -> ast.stmt:
        """A declaration must come before the assignments that an ``if`` gains."""
        self.declarations.append(node)
        return ast.copy_location(ast.Pass(), node)

    visit_Global = visit_Nonlocal = _hoist

    def _visit_loop(self, node: ast.For | ast.While) -> ast.AST:
        jumps.remove_final(node.body, ast.Continue)
        return self.generic_visit(node)

    visit_For = visit_While = _visit_loop

    def visit_Name(self, node: ast.Name) -> Any:
        if isinstance(node.ctx, ast.Load) and node.id in self._variables:
            return _expression(f"{RUNTIME}.read(NAME)", node, NAME=node)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        self.generic_visit(node)
        if isinstance(node.target, ast.Name):
            name = ast.Name(node.target.id, ast.Load())
            return [*_statements(f"{RUNTIME}.read(NAME)", node, NAME=name), node]
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        node.func = _expression(f"{RUNTIME}.convert(CALLEE)", node.func, CALLEE=node.func)
        return node

    def visit_If(self, node: ast.If) -> Any:
        targets = _targets(node.body + node.orelse)
        labels = ["the return value" if each == jumps.RESULT else each for each in targets]
        readers = ", ".join(f"{label!r}: lambda: {each}" for label, each in zip(labels, targets))
        self.generic_visit(node)
        parts = {
            "TEST": node.test,
            "VARIABLES": _expression(f"{{{readers}}}", node),
            "TARGETS": vars(_statements(f"[{', '.join(targets)}] = ()", node)[0])["targets"][0],
            "BODY": node.body,
            "ORELSE": node.orelse,
        }
        this = f"_headrace_if_{next(self._numbers)}"
        return _statements(_IF.format(this=this), node, **parts)

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        self.generic_visit(node)
        if not _can_defer([node.body, node.orelse]):
            return node
        template = f"{RUNTIME}.choose(TEST, lambda: BODY, lambda: ORELSE)"
        return _expression(template, node, TEST=node.test, BODY=node.body, ORELSE=node.orelse)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        self.generic_visit(node)
        if not _can_defer(node.values[1:]):
            return node
        function = "both" if isinstance(node.op, ast.And) else "either"
        template = f"{RUNTIME}.{function}(LEFT, lambda: RIGHT)"
        *others, result = node.values
        for left in reversed(others):
            result = _expression(template, node, LEFT=left, RIGHT=result)
        return result

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        self.generic_visit(node)
        if isinstance(node.op, ast.Not):
            return _expression(f"{RUNTIME}.negate(VALUE)", node, VALUE=node.operand)
        return node

    def visit_Compare(self, node: ast.Compare) -> Any:
        self.generic_visit(node)
        if len(node.ops) == 1 or not _can_defer(node.comparators):
            return node
        call = _expression(f"{RUNTIME}.compare(LEFT)", node, LEFT=node.left)
        for operator, right in zip(node.ops, node.comparators):
            test = ast.Compare(ast.Name("a", ast.Load()), [operator], [ast.Name("b", ast.Load())])
            link = _expression("lambda a, b: TEST, lambda: RIGHT", node, TEST=test, RIGHT=right)
            call.args.append(link)
        return call


def rewrite(original: Function) -> Function:
    function = copy.deepcopy(original)
    if isinstance(function, ast.Lambda):
        function.body = _Rewriter(()).visit(function.body)
        return function
    jumps.remove_final(function.body, ast.Return)
    rewriter = _Rewriter(_targets(function.body))
    body = rewriter.visit(ast.Module(function.body, [])).body
    function.body = rewriter.declarations + _statements(_BODY, function, BODY=body)
    return function
