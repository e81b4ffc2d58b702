"""Fuzz the readers and the socket's decoding with atheris, which needs Python 3.14.

Example: python benchmarks/fuzz.py tptp CORPUS -max_total_time=300

CORPUS is a folder of sample inputs, to which the fuzzer adds. Input may be refused with a message;
any other exception, or a broken property, is a fault.
"""

import re
import sys
from contextlib import suppress
from importlib import import_module
from pkgutil import iter_modules
from random import Random

import atheris
import msgpack

with atheris.instrument_imports(include=["proofrace"]):
    from proofrace.features import encodings
    from proofrace.features.measure import measure
    from proofrace.features.problem import read
    from proofrace.features.smtlib import printer as smtlib
    from proofrace.features.smtlib.expressions import open_text
    from proofrace.features.smtlib.script import read_script
    from proofrace.features.smtlib.translation import translate
    from proofrace.features.source import BadInput, Source
    from proofrace.features.tptp import printer
    from proofrace.portfolios.views import Context, present
    from proofrace.service.daemon import parameters
    from proofrace.service.daemon.framing import Framing, Message
    from proofrace.service.protocol import CallError

    for module in iter_modules(encodings.__path__, f"{encodings.__name__}."):
        import_module(module.name)  # views import these late

VIEWS = "all similar:1 sine:1 all+app all+app:point,ext all+fo all+unfold all+mono all+induction:2"
VIEWS += " all+axioms+uninterpreted"
WORDS = b"""$let $ite $distinct $tType $int $rat $real $o $i $true $false $sum $quotient $quotient_e
$remainder_t $to_rat $to_int $round $is_rat $less ! ? ^ !> @+ @- @ !! ?? = != <=> <~> => <= ~| & | ~
> * 0 -1 1/2 1.5e3 "a" 'b c' X (=) (&) thf tff fof cnf axiom conjecture definition type""".split()
TOKEN = re.compile(rb"\s+|[\w$./]+|[<=>~|&!?@+-]+|.")


def mutated(data, most, seed):
    """Mostly swap whole tokens and bracketed groups, so that the input gets past the parser."""
    random, tokens = Random(seed), TOKEN.findall(data)
    if not tokens or random.random() < 0.2:
        return atheris.Mutate(data, most)

    def span():
        start = end = random.randrange(len(tokens))
        depth = tokens[start] in b"(["
        while depth and (end := end + 1) < len(tokens):
            depth += (tokens[end] in b"([") - (tokens[end] in b")]")
        return slice(start, end + 1)

    tokens[span()] = tokens[span()] if random.random() < 0.5 else [random.choice(WORDS)]
    return b"".join(tokens)[:most]


def problem_of(data):
    """No include can be opened, as there is no root to read from."""
    return read(Source("fuzzed.p", data, roots=()))


def tptp(data):
    """Whatever is accepted can be measured and presented, and what we print reads again."""
    try:
        (problem := problem_of(data)).check()
    except BadInput as error:
        assert str(error)
        return
    measure(problem)
    context = Context(problem, {}, None, None, {})
    for view in VIEWS.split():
        if (presented := present(context, view)) and presented.theory.entries:
            problem_of(printer.print_theory(presented.theory).encode()).check()
            if smtlib.translatable(presented.theory.traits):
                smtlib.print_theory(presented.theory)


def script(data):
    """A translation of SMT-LIB is always well-typed TPTP."""
    try:
        found = read_script(open_text("fuzzed.smt2", data))
    except BadInput:
        return
    list(found.lines())
    if translation := translate(found):
        problem_of(translation.text.encode()).check()


def socket(data):
    """How a stream is cut into packets changes nothing, and a call is accepted or refused."""
    whole = messages([data])
    assert repr(whole) == repr(messages([data[at : at + 3] for at in range(0, len(data), 3)]))
    for content in whole:
        match content:
            case [*_, list(given)]:
                for kinds in (parameters.PROVE, parameters.COMMAND, parameters.LIBRARY):
                    try:
                        parameters.request_from(parameters.checked(given, kinds), "/")
                    except CallError as error:
                        msgpack.packb(str(error), unicode_errors="backslashreplace")


def messages(packets):
    framing, found = Framing(), []
    with suppress(CallError):
        for packet in packets:
            found.extend(m.content for m in framing.feed(packet) if isinstance(m, Message))
    return found


if __name__ == "__main__":
    targets = {"tptp": tptp, "smtlib": script, "socket": socket}
    if sys.argv[1:2] not in [[name] for name in targets]:
        sys.exit(f"{__doc__}\nThe targets are {', '.join(targets)}.")
    mutator = {} if sys.argv[1] == "socket" else {"custom_mutator": mutated}
    atheris.Setup([sys.argv[0], *sys.argv[2:]], targets[sys.argv[1]], **mutator)
    atheris.Fuzz()
