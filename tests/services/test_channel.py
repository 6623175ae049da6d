import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qrig.core.networks import Network
from qrig.services.relay.channel import Channel

NETWORKS = st.builds(
    Network,
    delay_ms=st.floats(5, 100),
    jitter_ms=st.floats(0, 5),
    loss_percent=st.floats(0, 100),
    rate_mbit=st.none() | st.floats(0.01, 100),
    mtu=st.integers(68, 1500),
)
TRAFFIC = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 1400)), max_size=20).map(sorted)


def arrivals(network, traffic, seed="1", lose=()):
    channel = Channel(network, seed, lose)
    return [channel.carry(now, size) for now, size in traffic]


def spaced(count, size=100):
    return [(second, size) for second in range(count)]


@given(NETWORKS, TRAFFIC)
def test_nothing_is_early_and_jitter_keeps_the_order(network, traffic):
    found = arrivals(network, traffic)
    least = (network.delay_ms - network.jitter_ms) / 1000 - 1e-9
    for (now, size), arrival in zip(traffic, found, strict=True):
        assert arrival is None or arrival >= now + least + network.seconds_to_send(size)
    delivered = [arrival for arrival in found if arrival is not None]
    assert delivered == sorted(delivered)


@given(st.integers(0, 65_507), st.integers(68, 9000))
def test_fragments_fit_and_carry_everything(payload, mtu):
    sizes = Network(mtu=mtu).packets(payload)
    assert max(sizes) <= mtu
    assert sum(size - 20 for size in sizes) == payload + 8
    assert all((size - 20) % 8 == 0 for size in sizes[:-1])
    assert (len(sizes) == 1) == (payload + 28 <= mtu)


def test_the_seed_alone_decides():
    network = Network(delay_ms=5, jitter_ms=2, loss_percent=30)
    first, again, other = (arrivals(network, spaced(50), seed) for seed in "112")
    assert first == again != other


@pytest.mark.parametrize(("mtu", "share"), [(1500, 0.1), (576, 1 - 0.9**3)])
def test_loss_is_for_each_packet(mtu, share):
    found = arrivals(Network(loss_percent=10, mtu=mtu), spaced(20_000, 1400))
    assert found.count(None) / len(found) == pytest.approx(share, abs=0.01)


def test_jitter_is_even_around_the_delay():
    found = np.array(arrivals(Network(delay_ms=20, jitter_ms=5), spaced(5000))) - np.arange(5000)
    assert np.percentile(found * 1000, [0, 25, 50, 100]) == pytest.approx(
        [15, 17.5, 20, 25], abs=0.2
    )


def test_a_flight_queues_at_the_rate_with_its_headers_and_its_losses():
    found = arrivals(Network(delay_ms=10, rate_mbit=1), [(0, 1222)] * 3, lose={1})
    assert found == pytest.approx([0.02, None, 0.04])


def test_those_held_back_are_overtaken():
    found = arrivals(Network(reorder_percent=25, reorder_ms=7), [(0, 100)] * 4000)
    assert set(found) == {0, 0.007}
    assert found.count(0.007) / len(found) == pytest.approx(0.25, abs=0.02)
