"""Read types and type declarations."""

import re
from collections.abc import Callable, Mapping, Sequence

from ..logic import NUMERIC, Term, Type, arrow, unarrow
from ..source import Fault
from . import names

_DEFINED: dict[str, Type] = {name: name for name in ("$i", "$o", "$tType", *NUMERIC)}
_DEFINED |= {"$iType": "$i", "$oType": "$o"}

Scope = Mapping[str, tuple[str, Type]]  # a variable as written: our name for it, and its type
TUPLE = "zq_tuple_"

MAX_TYPE_DEPTH = 200
MAX_ARITY = 10_000  # of a declared symbol or a lambda
_MAX_TUPLE_NAME = 4096


def first_token(tree: Term) -> str:
    """A token to point at when `tree` is at fault."""
    while isinstance(tree, tuple):
        head = tree[0]
        if head[0].isalnum() or head[0] in "$'" or not isinstance(tree[1][0], str):
            return head  # type: ignore[no-any-return]
        tree = tree[1]
    return tree


def show(type_: Type) -> str:
    if isinstance(type_, str):
        return "a tuple" if type_.startswith(TUPLE) else names.restore(type_)
    if type_[0] == "!>":
        return show(type_[2])
    parts = [show(part) for part in type_[1:]]
    return f"({' > '.join(parts)})" if type_[0] == ">" else f"{show(type_[0])}({','.join(parts)})"


def tuple_sort(parts: list[Type]) -> str:
    """A tuple type is a sort whose name spells its parts."""
    spelt = repr(parts)
    if re.search(r"'(?:[A-Z]|\$tType)", spelt):
        raise Fault("polymorphic tuples are not supported", "[")
    if 2 * len(spelt) > _MAX_TUPLE_NAME:
        raise Fault("this tuple is too long, or nested too deeply", "[")
    return TUPLE + spelt.encode().hex()


def function_type(arguments: Sequence[Type], result: Type, at: str) -> Type:
    if len(type_ := arrow(arguments, result)) - 2 > MAX_ARITY:
        raise Fault(f"a function takes more than {MAX_ARITY:,} arguments", at)
    return type_


def constructor(sort: str) -> str:
    return f"zq_of_{sort}"


def projection(sort: str, position: int) -> str:
    return f"zq_X{position}_{sort}"


def tuple_parts(sort: str) -> list[Type]:
    from ast import literal_eval  # few problems have tuples

    return list(literal_eval(bytes.fromhex(sort.removeprefix(TUPLE)).decode()))


def read_type(
    tree: Term, scope: Scope, kind_of: Callable[[str], Type | None], depth: int = 0
) -> Type:
    """The type that `tree` spells. `kind_of` looks up a declared sort."""
    if isinstance(tree, str) and tree in _DEFINED:
        return _DEFINED[tree]
    if depth > MAX_TYPE_DEPTH:
        raise Fault(f"a type is nested deeper than {MAX_TYPE_DEPTH} levels", first_token(tree))

    def read(trees: Sequence[Term]) -> list[Type]:
        return [read_type(part, scope, kind_of, depth + 1) for part in trees]

    if tree[0] == ">":
        domain: list[Term] = []
        while tree[0] == ">":
            domain += tree[1][1:] if tree[1][0] == "*" else [tree[1]]
            tree = tree[2]
        return function_type(read(domain), read([tree])[0], first_token(tree))
    function, applied_to = uncurry(tree)
    head, rest = (function, applied_to) if isinstance(function, str) else (tree[0], tree[1:])
    if not rest and scope.get(head, ("", ""))[1] == "$tType":
        return scope[head][0]
    if head == "[":
        return tuple_sort(read(rest))
    if not names.is_word(head):
        raise Fault("expected a type", first_token(tree))
    if (kind := kind_of(name := names.sort(head))) is None:
        raise Fault("this type is not declared", head)
    if len(unarrow(kind)[0]) != len(rest):
        raise Fault(f"this type takes {len(unarrow(kind)[0])} arguments", head)
    return (name, *read(rest)) if rest else name


def uncurry(tree: Term) -> tuple[Term, Sequence[Term]]:
    """The head and the arguments of `(f @ a) @ b`."""
    backwards: list[Term] = []
    while tree[0] == "@" and isinstance(tree, tuple):
        backwards += tree[:1:-1]
        tree = tree[1]
    return tree, backwards[::-1]


def declares_sort(tree: Term) -> bool:
    type_ = tree[-1]
    while type_[0] == ">":
        type_ = type_[2]
    return bool(tree[0] == ":" and type_ == "$tType")


def _quantifier_first(tree: Term) -> Term:
    """`!>[A: $tType]: A > A` lacks the grammar's parentheses, but can mean only one thing."""
    if tree[0] == ">" and tree[1][0] == "!>":
        return ("!>", tree[1][1], (">", tree[1][2], tree[2]))
    return tree


def read_declaration(tree: Term, kind_of: Callable[[str], Type | None]) -> tuple[str, Type]:
    """Our name for the declared symbol or sort, and its type."""
    if tree[0] != ":" or not isinstance(tree[1], str):
        raise Fault("expected 'name: type'", 0, "SyntaxError")
    token, body = tree[1], tree[2]
    if token[0] == '"' and isinstance(body, str):
        sort = read_type(body, {}, kind_of)
        if sort == "$i" or sort not in _DEFINED:
            return names.distinct_object(token), sort
    if not names.is_word(token):
        raise Fault("this name cannot be declared", token)
    scope: dict[str, tuple[str, Type]] = {}
    parameters: list[str] = []
    while (body := _quantifier_first(body))[0] == "!>" and isinstance(body, tuple):
        for variable, kind in body[1]:
            if kind != "$tType":
                raise Fault("dependent types are not supported", variable)
            parameters.append(f"T{len(parameters)}")
            scope[variable] = (parameters[-1], "$tType")
        body = body[2]
    type_ = read_type(body, scope, kind_of)
    arguments, result = unarrow(type_)
    if result == "$tType" and set(arguments) <= {result} and not parameters:
        return names.sort(token), type_
    if "$tType" in (*arguments, result):
        raise Fault("dependent types are not supported", token)
    return names.symbol(token), ("!>", tuple(parameters), type_) if parameters else type_
