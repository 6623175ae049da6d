import uuid

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, initialize, invariant, multiple, rule

from qrig.workloads.qkd.kme.store import KeyStore, RefusedError

SAES = st.sampled_from(["a", "b", "c"])
MOST_WAITING = 5


class StoreAgainstLedger(RuleBasedStateMachine):
    issued = Bundle("issued")

    @initialize(capacity=st.integers(1, 12), rate=st.sampled_from([0, 100, 2500]))
    def start(self, capacity, rate):
        self.now, self.rate = 0, rate
        self.bits = self.most_bits = capacity * 256
        self.waiting, self.seen = {}, set()
        self.store = KeyStore(capacity, rate, most_waiting=MOST_WAITING, clock=lambda: self.now)

    @rule(eighths=st.integers(0, 40))
    def wait(self, eighths):
        self.now += eighths / 8
        self.bits = min(self.most_bits, self.bits + self.rate * eighths / 8)

    @rule(
        target=issued,
        master=SAES,
        slave=SAES,
        number=st.integers(1, 4),
        size=st.sampled_from([64, 256, 264, 1024]),
    )
    def issue(self, master, slave, number, size):
        if number * size > self.bits:
            with pytest.raises(RefusedError) as refusal:
                self.store.issue(master, slave, number, size)
            assert refusal.value.status == 503
            return multiple()
        keys = self.store.issue(master, slave, number, size)
        assert [8 * len(key) for key in keys.values()] == [size] * number
        assert self.seen.isdisjoint([*keys, *keys.values()])
        self.seen.update(keys, keys.values())
        self.bits -= number * size
        self.waiting |= {key_id: (master, slave, key) for key_id, key in keys.items()}
        self.waiting = dict(list(self.waiting.items())[-MOST_WAITING:])
        return multiple(*[(master, slave, key_id) for key_id in keys])

    @rule(first=issued, more=st.lists(issued, max_size=2), unknown=st.booleans())
    def collect_as_the_slave(self, first, more, unknown):
        ids = [each[2] for each in (first, *more)] + [uuid.UUID(int=0)] * unknown
        self._collect(first[0], first[1], ids)

    @rule(key=issued, master=SAES, slave=SAES)
    def collect_as_anybody(self, key, master, slave):
        self._collect(master, slave, [key[2]])

    def _collect(self, master, slave, ids):
        theirs = {key_id for key_id, each in self.waiting.items() if each[:2] == (master, slave)}
        if len(theirs.intersection(ids)) == len(ids):
            expected = {key_id: self.waiting.pop(key_id)[2] for key_id in ids}
            assert self.store.collect(master, slave, ids) == expected
        else:
            with pytest.raises(RefusedError):
                self.store.collect(master, slave, ids)

    @invariant()
    def counts_agree(self):
        assert self.store.stored() == self.bits // 256

    def teardown(self):
        for key_id, (master, slave, _) in list(getattr(self, "waiting", {}).items()):
            self._collect(master, slave, [key_id])


TestStore = StoreAgainstLedger.TestCase
TestStore.settings = settings(
    max_examples=60, stateful_step_count=30, derandomize=True, deadline=None, database=None
)


def test_by_default_the_oldest_of_ten_thousand_and_one_waiting_keys_is_dropped():
    store = KeyStore(3000, 0)
    oldest, *others = store.issue("a", "b", 10_001, 64)
    with pytest.raises(RefusedError, match="not found"):
        store.collect("a", "b", [oldest])
    assert list(store.collect("a", "b", others)) == others
