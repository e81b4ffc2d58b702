"""Read types and type declarations."""

from collections.abc import Callable, Mapping

from ..logic import NUMERIC, Term, Type, arrow, unarrow
from ..source import Fault
from . import names

_DEFINED: dict[str, Type] = {name: name for name in ("$i", "$o", "$tType", *NUMERIC)}
_DEFINED |= {"$iType": "$i", "$oType": "$o"}

Scope = Mapping[str, tuple[str, Type]]  # a variable as written: our name for it, and its type
TUPLE = "zq_tuple_"


def first_token(tree: Term) -> str:
    """A token to point at when `tree` is at fault."""
    while isinstance(tree, tuple):
        head = tree[0]
        if head[0].isalnum() or head[0] in "$'" or not isinstance(tree[1][0], str):
            return str(head)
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
    return TUPLE + repr(parts).encode().hex()


def tuple_parts(sort: str) -> list[Type]:
    from ast import literal_eval  # few problems have tuples

    return list(literal_eval(bytes.fromhex(sort.removeprefix(TUPLE)).decode()))


def read_type(tree: Term, scope: Scope, kind_of: Callable[[str], Type | None]) -> Type:
    """The type that `tree` spells. `kind_of` looks up a declared sort."""
    head, *rest = (tree,) if isinstance(tree, str) else tree
    if head == "@" and isinstance(rest[0], str):
        head, *rest = rest
    elif head == "@" and rest[0][0] == "@":
        return read_type((*rest[0], *rest[1:]), scope, kind_of)
    if head == ">":
        domain = rest[0][1:] if rest[0][0] == "*" else rest[:1]
        arguments = [read_type(part, scope, kind_of) for part in domain]
        return arrow(arguments, read_type(rest[1], scope, kind_of))
    if head in _DEFINED and not rest:
        return _DEFINED[head]
    if not rest and scope.get(head, ("", ""))[1] == "$tType":
        return scope[head][0]
    if head != "[" and not (head[0].islower() or head[0] == "'"):
        raise Fault("expected a type", first_token(tree))
    parts = [read_type(part, scope, kind_of) for part in rest]
    if head == "[":
        if any(type_ == "$tType" for _, type_ in scope.values()):
            raise Fault("polymorphic tuples are not supported", "[")
        return tuple_sort(parts)
    if (kind := kind_of(name := names.sort(head))) is None:
        raise Fault("this type is not declared", head)
    if len(unarrow(kind)[0]) != len(parts):
        raise Fault(f"this type takes {len(unarrow(kind)[0])} arguments", head)
    return (name, *parts) if parts else name


def declares_sort(tree: Term) -> bool:
    type_ = tree[-1]
    while type_[0] == ">":
        type_ = type_[2]
    return bool(tree[0] == ":" and type_ == "$tType")


def read_declaration(tree: Term, kind_of: Callable[[str], Type | None]) -> tuple[str, Type]:
    """Our name for the declared symbol or sort, and its type."""
    if tree[0] != ":" or not isinstance(tree[1], str):
        raise Fault("expected 'name: type'", 0, "SyntaxError")
    token, body = tree[1], tree[2]
    if not (token[0].islower() or token[0] == "'"):
        raise Fault("this name cannot be declared", token)
    scope: dict[str, tuple[str, Type]] = {}
    parameters: list[str] = []
    while body[0] == "!>" and isinstance(body, tuple):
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
