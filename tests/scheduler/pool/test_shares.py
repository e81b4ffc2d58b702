import random
from collections import Counter

import pytest
from proofrace.scheduler.shares import FRESH, QUANTUM, Priority, Shares

STEP = QUANTUM / 2


class Claim:
    def __init__(self, client, priority=Priority.INTERACTIVE, most=64):
        self.client, self.priority, self.most = client, priority, most
        self.served, self.asked = 0.0, 0

    def can_use(self, cores):
        self.asked += 1
        return cores <= self.most


def sharing(*claims):
    shares = Shares()
    for claim in claims:
        shares.add(claim)
    return shares


def run(shares, cores, seconds):
    for _ in range(round(seconds / STEP)):
        shares.charge(shares.share(cores), STEP)


@pytest.mark.parametrize("seed", range(30))
def test_no_core_is_given_twice_or_left_idle_or_given_past_a_higher_priority(seed):
    chance, shares, claims = random.Random(seed), Shares(), []
    cores = chance.choice([1, 2, 3, 8])
    for _ in range(150):
        if claims and chance.random() < 0.45:
            shares.remove(claims.pop(chance.randrange(len(claims))))
        else:
            claims.append(
                Claim(chance.randrange(5), chance.choice([*Priority]), chance.randrange(4))
            )
            shares.add(claims[-1])
        granted = shares.share(cores)
        assert granted.total() == min(cores, sum(claim.most for claim in claims))
        assert all(granted[claim] <= claim.most for claim in claims)
        if any(claim.priority is Priority.BATCH for claim in granted):
            assert all(granted[c] == c.most for c in claims if c.priority is Priority.INTERACTIVE)
        shares.charge(granted, chance.random() / 10)


@pytest.mark.parametrize("cores", [1, 2, 5])
def test_clients_get_even_shares_however_many_requests_they_have(cores):
    claims = [Claim(client) for client, many in enumerate([1, 3, 1000]) for _ in range(many)]
    run(sharing(*claims), cores, 30)
    had = Counter()
    for claim in claims:
        had[claim.client] += claim.served
    assert list(had.values()) == pytest.approx([10 * cores] * 3, rel=0.1)


def test_one_clients_requests_take_turns():
    claims = [Claim("one") for _ in range(3)]
    run(sharing(*claims), 1, 30)
    assert [claim.served for claim in claims] == pytest.approx([10] * 3, rel=0.2)


@pytest.mark.parametrize("own", [False, True])
def test_new_requests_start_at_once_behind_long_searches(own):
    shares = sharing(*map(Claim, range(64)))
    run(shares, 2, 20)
    for number in range(50):
        shares.add(new := Claim(number if own else "new"))
        assert shares.share(2)[new]
        run(shares, 2, STEP)
        shares.remove(new)
        run(shares, 2, STEP)


def test_a_request_does_not_pay_for_the_newcomers_before_it():
    shares = sharing(*map(Claim, range(8)))
    run(shares, 2, 5)
    for _ in range(50):
        shares.add(new := Claim("new"))
        run(shares, 2, FRESH)
        shares.remove(new)
        shares.share(2)
    shares.add(new := Claim("new"))
    run(shares, 2, 0.45)
    assert new.served > FRESH + STEP / 2


@pytest.mark.parametrize("cores", [1, 2])
def test_a_stream_of_short_requests_starves_nobody(cores):
    shares = sharing(old := Claim("old"))
    run(shares, cores, 1)
    waiting = []
    for step in range(2000):
        while len(waiting) < 8:
            waiting.append(Claim((step, len(waiting)), most=1))
            waiting[-1].since = step
            shares.add(waiting[-1])
        run(shares, cores, STEP)
        for done in [claim for claim in waiting if claim.served]:
            waiting.remove(done)
            shares.remove(done)
        assert all(step - claim.since < 40 for claim in waiting)
    assert old.served - cores > 0.5 * (2000 * STEP * cores / 9)


@pytest.mark.parametrize("length", [STEP, 0.3])
def test_a_clients_short_requests_do_not_starve_its_long_one(length):
    shares = sharing(long := Claim("one"))
    run(shares, 1, 10)
    shares.add(short := Claim("one"))
    for _ in range(round(20 / STEP)):
        run(shares, 1, STEP)
        if short.served >= length:
            shares.remove(short)
            shares.add(short := Claim("one"))
    assert 3 < long.served - 10 < 11


def test_no_client_waits_long_among_many_with_short_requests():
    chance, shares, pending = random.Random(0), Shares(), {}

    def ask(client, now):
        shares.add(claim := Claim(client))
        pending[claim] = now, chance.choice([0.02, 0.02, 0.02, 0.15])

    for client in range(64):
        for _ in range(chance.choice([1, 1, 2, 4])):
            ask(client, 0)
    for step in range(6000):
        shares.charge(granted := shares.share(2), 0.01)
        for claim in granted:
            if claim.served >= pending[claim][1]:
                del pending[claim]
                shares.remove(claim)
                ask(claim.client, step / 100)
        assert step / 100 - next(iter(pending.values()))[0] < 40  # an even share needs 19 s


def test_waiting_requests_cost_nothing():
    claims = [Claim("one") for _ in range(1000)]
    assert list(sharing(*claims).share(2)) == claims[:2]
    assert sum(claim.asked for claim in claims) == 2


def test_a_held_core_stays():
    shares = sharing(batch := Claim("a", Priority.BATCH), urgent := Claim("b"))
    assert shares.share(2, [batch]) == {batch: 1, urgent: 1}
