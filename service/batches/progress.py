"""What a batch prints as it runs: a bar on standard error, and LTB's status lines."""

import sys
from collections import Counter

from ..bars import tqdm
from ..records import DECIDED, Result
from .records import Task


class Progress:
    """In a log, the bar is drawn only twice a minute."""

    def __init__(self, total: int, earlier: int) -> None:
        self.statuses: Counter[str] = Counter()
        self.total, self.earlier = total, earlier
        self._bar = tqdm(
            total=total,
            initial=earlier,
            unit="problem",
            miniters=0,
            mininterval=0.2 if sys.stderr.isatty() else 30,
            delay=0 if sys.stderr.isatty() else 30,
        )

    @property
    def solved(self) -> int:
        return self.earlier + sum(self.statuses[status] for status in DECIDED)

    def started(self, task: Task) -> None:
        self._announce(task, "Started")

    def ended(self, task: Task, result: Result) -> None:
        self._announce(task, result["status"], "Ended")
        self._bar.update(0)

    def finished(self, task: Task, result: Result) -> None:
        self.statuses[result["status"]] += 1
        if "error" in result:
            self.note(result["error"])
        self._bar.set_postfix_str(f"{self.solved} solved", refresh=False)
        self._bar.update()

    def note(self, text: str) -> None:
        self._bar.clear()
        print(text, file=sys.stderr)

    def summary(self, seconds: float) -> str:
        self._bar.close()
        counts = [f"{count:,} {status}" for status, count in self.statuses.most_common()]
        counts += [f"{self.earlier:,} solved earlier"] * bool(self.earlier)
        unfinished = self.total - self.earlier - self.statuses.total()
        counts += [f"{unfinished:,} unfinished"] * bool(unfinished)
        return f"Solved {self.solved:,} of {self.total:,} in {seconds:.1f} s: {', '.join(counts)}"

    def _announce(self, task: Task, *statuses: str) -> None:
        if task.output:
            self._bar.clear()
            for status in statuses:
                print(f"% SZS status {status} for {task.name}", flush=True)
