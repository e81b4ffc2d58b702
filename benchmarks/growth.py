"""Each command and call at a usual size and at ten times that; then input past each limit.

Example: python benchmarks/growth.py
"""

import asyncio
import json
import random
import resource
import subprocess
import time
from contextlib import chdir
from functools import partial
from pathlib import Path

from daemon import BIN, TRIVIAL, private_folder, serving
from premises import formula
from proofrace.features import source
from proofrace.portfolios.learning import matrix
from proofrace.service.client import AsyncClient, CallError, Client
from proofrace.service.daemon.framing import MAX_VALUES
from proofrace.service.protocol import MAX_MESSAGE
from reading import show

MATRIX = Path(__file__).parents[1] / "matrix/runs.jsonl.xz"
CAP = 2**30  # bytes of address space, for each process that is given too much


def proofrace(*arguments, **options):
    command = [BIN / "proofrace", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **{"check": True} | options)


def axioms(count):
    chance = random.Random(count)
    return "".join(f"fof(a{i},axiom,{formula(chance, 5000)}).\n" for i in range(count))


def written(path, text):
    path.write_text(text)
    return path


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def with_problems(folder, scale):
    """Each action, by what it does and its size."""
    large = written(folder / "large.p", axioms(count := 2000 * scale) + TRIVIAL)
    yield f"prove, {count:,} axioms", partial(proofrace, "prove", large, "--no-memory")
    facts = "".join(f"(declare-const c{i} Int)(assert (> c{i} {i}))" for i in range(count))
    script = written(folder / "large.smt2", f"{facts}(assert (not (> c1 0)))(check-sat)")
    yield f"prove, {count:,} assertions", partial(proofrace, "prove", script, "--no-memory")
    (small := folder / "small").mkdir()
    for i in range(count := 40 * scale):
        written(small / f"{i}.p", TRIVIAL.replace("p(", f"p{i}("))
    yield f"batch, {count} problems", partial(proofrace, "batch", small, "--out", folder / "out")
    yield (
        f"report, {count} results",
        partial(proofrace, "report", folder / "out", "--out", "r.html"),
    )
    lines = []
    for i in range(count := 400 * scale):
        written(folder / f"{i}.p", TRIVIAL.replace("p(", f"p{i}("))
        lines.append(json.dumps({"problem": f"{i}.p", "used": ["a", "b"]}))
    proofs = written(folder / "proofs.jsonl", "\n".join(lines))
    for action in (["import", proofs], ["show"], ["export"], ["clear"]):
        yield f"memory {action[0]}, {count:,} proofs", partial(proofrace, "memory", *action)


def with_matrix(folder, scale):
    runs = matrix.load(str(MATRIX))
    runs.instances = dict(list(runs.instances.items())[:: 10 // scale])
    runs.save(path := str(folder / "runs.jsonl"))
    size = f"a matrix of {len(runs.instances):,} problems"
    yield f"cover, {size}", partial(proofrace, "cover", path)
    yield f"report, {size}", partial(proofrace, "report", path, "--out", "r.html")
    yield f"train, {size}", partial(proofrace, "train", path, "--out", "portfolio.json")


def with_daemon(_, scale):
    async def many(count):
        async with AsyncClient() as client:
            await asyncio.gather(*(client.prove(TRIVIAL) for _ in range(count)))

    with serving("--no-memory"), Client() as client:
        client.prove(TRIVIAL)
        text, name = axioms(count := 2000 * scale), []
        yield f"call library, {count:,} axioms", lambda: name.append(client.library(text))
        for which in ("first", "second"):
            yield f"call prove, its {which} goal", partial(client.prove, TRIVIAL, libraries=name)
        yield f"call prove, {40 * scale} at once", lambda: asyncio.run(many(40 * scale))


def growth(folder):
    for actions in (with_problems, with_daemon, with_matrix):
        times = []
        for scale in (1, 10):
            (own := folder / f"{actions.__name__}{scale}").mkdir()
            times.append([(what, timed(action)) for what, action in actions(own, scale)])
        for (_, usual), (what, large) in zip(*times, strict=True):
            show(f"{what}: {usual:.2f} s, then {large:.2f} s", large / usual, "x", 12)


def excessive(folder):
    """Each file, by the limit that it passes."""
    with open(path := folder / "large.p", "wb") as file:
        file.truncate(source.MAX_BYTES + 1)
    yield "size", path
    deep = "f(" * (depth := 20 * source.MAX_DEPTH) + "a" + ")" * depth
    yield "nesting", written(folder / "deep.p", f"fof(g,conjecture,p({deep})).")
    yield "nesting in SMT-LIB", written(folder / "deep.smt2", "(assert " + "(not " * depth)
    yield "digits", written(folder / "digits.p", "tff(g,conjecture,$less(1.0,1e999999999)).")
    for level in range(source.MAX_INCLUDE_DEPTH + 2):
        written(folder / f"{level}.ax", f"include('{level + 1}.ax')." * 2)
    yield "levels of includes", folder / "0.ax"
    written(folder / "one.ax", "fof(a,axiom,p).")
    yield "includes", written(folder / "many.p", "include('one.ax')." * (source.MAX_INCLUDES + 1))


def refusals(folder):
    capped = partial(resource.setrlimit, resource.RLIMIT_AS, (CAP, CAP))
    for limit, path in excessive(folder):
        start = time.perf_counter()
        done = proofrace("prove", path, "--json", check=False, preexec_fn=capped, timeout=60)
        assert done.returncode == 2, done
        show(
            f"{limit}: {json.loads(done.stdout)['status']}",
            time.perf_counter() - start,
            "s",
            5,
        )
    with serving("--no-memory"):
        for given in ({"problem": bytes(MAX_MESSAGE)}, {"libraries": [""] * MAX_VALUES}):
            start = time.perf_counter()
            with Client() as client:
                try:
                    raise SystemExit(f"not refused: {client.call('prove', given)}")
                except CallError as error:
                    show(str(error), time.perf_counter() - start, "s", 5)


def main():
    with private_folder() as folder, chdir(folder):
        growth(folder)
        refusals(folder)


if __name__ == "__main__":
    main()
