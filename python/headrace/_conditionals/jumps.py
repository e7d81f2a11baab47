"""Turns early returns and continues into blocks that simply end, so that both sides can run.

    if a:                    if a:
        return 1                 RESULT = 1
    work()           ->      else:
    return 2                     work()
                                 RESULT = 2

Other jumps stay as they are, and work where the conditions around them are Python's own.
"""

from __future__ import annotations

import ast

RESULT = "_headrace_result"


def _always_jumps(block: list[ast.stmt], jump: type[ast.stmt]) -> bool:
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return _always_jumps(last.body, jump) and _always_jumps(last.orelse, jump)
    return isinstance(last, jump)


def _move_rest_into_branch(block: list[ast.stmt], jump: type[ast.stmt]) -> None:
    for index, statement in enumerate(block):
        if not isinstance(statement, ast.If):
            continue
        for ends, goes_on in (statement.body, statement.orelse), (statement.orelse, statement.body):
            if _always_jumps(ends, jump):
                if not _always_jumps(goes_on, jump):
                    goes_on.extend(block[index + 1 :])
                    del block[index + 1 :]
                return


def _replacement(jump: ast.stmt) -> ast.stmt:
    if not isinstance(jump, ast.Return):
        return ast.copy_location(ast.Pass(), jump)
    assignment = ast.Assign([ast.Name(RESULT, ast.Store())], jump.value or ast.Constant(None))
    return ast.copy_location(assignment, jump)


def remove_final(block: list[ast.stmt], jump: type[ast.stmt]) -> None:
    """Edits a function's body for ast.Return, or a loop's for ast.Continue."""
    _move_rest_into_branch(block, jump)
    last = block[-1] if block else None
    if isinstance(last, jump):
        block[-1] = _replacement(last)
    elif isinstance(last, ast.If):
        remove_final(last.body, jump)
        remove_final(last.orelse, jump)
    elif isinstance(last, ast.With):
        remove_final(last.body, jump)
