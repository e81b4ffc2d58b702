"""Where jobs run: on this machine's pool, or on the workers of a Dask scheduler."""

import argparse
from contextlib import AbstractAsyncContextManager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from proofrace.scheduler.pool import Pool

from ..local import UsageError, local_pool

if TYPE_CHECKING:
    from .client import Cluster


def add_scheduler(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on this Dask cluster, e.g. tcp://127.0.0.1:8786"
    )


def site(options: argparse.Namespace) -> AbstractAsyncContextManager[Pool | Cluster]:
    if options.scheduler is None:
        return local_pool(options.cores, options.provers)
    if not find_spec("distributed"):
        raise UsageError("--scheduler needs Dask; in the checkout: pip install '.[cluster]'")
    if options.known_proofs:
        raise UsageError("a proof memory does not travel: leave out --known-proofs or --scheduler")
    from .client import connect

    return connect(options.scheduler, options.cores, options.provers)
