"""Colours that read in light and dark, and that people with colour blindness tell apart."""

SERIES = 7  # the classes s0, s1, ...
_SYSTEMS = {"proofrace": 0, "vampire": 1, "eprover": 2, "cvc5": 3}

PLOTS = """
:root{color-scheme:light dark;--paper:#fff;--ink:#1f2328;--faint:#59636e;--rule:#d8dee4;
--alarm:#c4121f;--s0:#0a66c2;--s1:#d55e00;--s2:#00916a;--s3:#b5549a;--s4:#b8860b;--s5:#3aa0d8;
--s6:#7d7d7d}
@media(prefers-color-scheme:dark){:root{--paper:#0d1117;--ink:#e6edf3;--faint:#9aa4af;
--rule:#30363d;--alarm:#ff7b72;--s0:#58a6ff;--s1:#f0883e;--s2:#3fc39a;--s3:#dc8ac6;--s4:#e3c341;
--s5:#9bdcf5;--s6:#a5a5a5}}
svg text{font:12px system-ui,sans-serif;fill:var(--faint)}
svg .name{fill:var(--ink)}
svg .title{font-size:13px;font-weight:600;fill:var(--ink)}
svg .paper{fill:var(--paper)}
svg .grid{stroke:var(--rule)}
svg .curve{fill:none;stroke:var(--c);stroke-width:2;stroke-linejoin:round}
svg .mark{fill:var(--c)}
""" + "".join(f".s{n}{{--c:var(--s{n})}}" for n in range(SERIES))

PAGE = """
body{font:15px/1.5 system-ui,sans-serif;background:var(--paper);color:var(--ink);max-width:68rem;
margin:2rem auto;padding:0 1rem;overflow-wrap:anywhere}
h1{font-size:1.6rem}
h2{font-size:1.25rem;margin-top:2.5rem;padding-bottom:.3rem;border-bottom:1px solid var(--rule)}
h3{font-size:1rem;margin:1.8rem 0 .5rem}
svg{max-width:100%;height:auto;display:block}
.scroll{overflow-x:auto;margin:.6rem 0;overflow-wrap:normal}
.beside{display:flex;flex-wrap:wrap;gap:.5rem 2rem;align-items:flex-start}
.beside>div{flex:1 1 30rem;min-width:0}
.suite{margin-top:1.8rem}
table{border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}
th,td{padding:.2rem .6rem;border-bottom:1px solid var(--rule);text-align:left}
th{color:var(--faint);font-weight:600}
.number{text-align:right;white-space:nowrap}
.faint{color:var(--faint);font-size:13px}
.alarm{color:var(--alarm);font-weight:600}
summary{cursor:pointer}
details{margin:.2rem 0;font-size:14px}
details>ul{font-size:14px;margin:.3rem 0}
.key::before{content:"";display:inline-block;width:.8em;height:.8em;margin:0 .3em 0 .8em;
background:var(--c)}
.tree,.tree ul{list-style:none;margin:0;padding-left:0;font-size:14px}
.tree ul{margin-left:.4rem;padding-left:1rem;border-left:1px solid var(--rule)}
.tree summary{display:flex;flex-wrap:wrap;align-items:center;gap:0 .5rem}
.tree summary::before{content:"\\25b8";color:var(--faint)}
.tree [open]>summary::before{content:"\\25be"}
.tree summary svg{margin-left:auto}
.tree rect{stroke:var(--paper);stroke-width:.5}
.tree summary:hover{background:color-mix(in srgb,var(--rule) 40%,transparent)}
"""


def colour(name: str, place: int = 0) -> str:
    """A prover has the same colour everywhere; other series take theirs by `place`."""
    return f"s{_SYSTEMS.get(name, place % SERIES)}"
