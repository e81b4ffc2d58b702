import random

import msgpack
import pytest
from proofrace.service.daemon import framing
from proofrace.service.daemon.framing import Framing, Message, Refused
from proofrace.service.protocol import CallError, Code


def value(chance, depth=0):
    size = chance.choice([0, 1, 2, 4, 8, 15, 16, 31, 32, 255, 256, 70_000])
    makers = [
        lambda: chance.choice([None, True, False, 0.5]),
        lambda: chance.choice([1, -1]) * chance.getrandbits(chance.randrange(64)),
        lambda: "é" * size,
        lambda: chance.randbytes(size),
        lambda: msgpack.ExtType(5, chance.randbytes(size)),
        lambda: [value(chance, depth + 1) for _ in range(size % 19)],
        lambda: {str(i): value(chance, depth + 1) for i in range(size % 19)},
    ]
    return chance.choice(makers[:5] if depth > 1 else makers)()


def feed_in_pieces(chance, data):
    stream, at, found = Framing(), 0, []
    while at < len(data):
        size = chance.choice([1, 1, 2, 7, 300, 50_000])
        found += stream.feed(data[at : at + size])
        at += size
    assert not stream.buffer
    return found


@pytest.mark.parametrize("seed", range(40))
def test_messages_come_out_whole_and_long_ones_are_skipped(seed, monkeypatch):
    monkeypatch.setattr(framing, "MAX_MESSAGE", 100_000)
    chance = random.Random(seed)
    messages = [[0, number, "m", [value(chance), value(chance)]] for number in range(8)]
    packed = [msgpack.packb(each, use_single_float=seed % 2) for each in messages]
    found = feed_in_pieces(chance, b"".join(packed))
    for message, data, each in zip(messages, packed, found, strict=True):
        if len(data) > 100_000:
            assert (each.number, each.error.code) == (message[1], Code.LIMIT)
        else:
            assert each == Message(message, len(data))


def test_noise_gives_only_refusals():
    chance = random.Random(0)
    for _ in range(3000):
        try:
            found = list(Framing().feed(b"\x94\x00" + chance.randbytes(chance.randrange(40))))
        except CallError as error:
            assert error.code in (Code.MALFORMED, Code.LIMIT)
        else:
            assert all(isinstance(each, Message | Refused) for each in found)
