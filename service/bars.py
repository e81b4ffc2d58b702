"""Progress bars, which only this process draws."""

from threading import RLock

from tqdm import tqdm

__all__ = ["tqdm"]

# Its own lock is a semaphore, which starts a process that warns when we exit without farewell.
tqdm.set_lock(RLock())
