import pytest

import qrig
from qrig.campaign.campaign_file import load_campaign
from qrig.campaign.cells import expand
from qrig.campaign.rig_file import load_rig
from qrig.core.networks import SHIPPED, Network
from qrig.store.run_folder import open_run
from qrig.store.samples import read_samples
from qrig.workloads.entropy.planner import EntropyPlanner
from qrig.workloads.entropy.sampler.routes import relay_address
from support.reports import caveats, data_of, exhibits
from support.settings import rig_of


def written(tmp_path, text):
    (path := tmp_path / "campaign.toml").write_text(text)
    return path


def test_names_are_spelt_freely_and_the_pool_has_no_network(tmp_path):
    text = """
        trials = ["request", "pool"]
        [matrix]
        network = ["None", "Smart Home", "smart-home", "my_lab"]
        [networks.My-Lab]
        Delay-MS = 3
    """
    campaign = load_campaign(written(tmp_path, text))
    expected = {"none": None, "smart-home": SHIPPED["smart-home"], "My-Lab": Network(delay_ms=3)}
    assert campaign.planner(EntropyPlanner).chosen_networks == expected
    cells = expand(campaign, load_rig(None).select(["host"]))
    assert [c.network for c in cells if c.trial == "request"] == [None, "smart-home", "My-Lab"]
    assert {cell.network for cell in cells if cell.trial == "pool"} == {None}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('[matrix]\nnetwork = "smart-hom"', "matrix.network: .*Did you mean 'smart-home'"),
        ("[networks.a]\ndelay_ms = 1", "only defines them"),
        ("[network.a]\ndelay_ms = 1", r"write \[networks.NAME\]"),
        ("[networks.smart_home]", "shipped network"),
        ("[networks.fast]", "means something else"),
        ('[networks."a/b"]', "cannot name a network"),
        ("[networks.a-b]\n[networks.AB]", "differ only in case"),
        ("[networks.a]\nloss = 0.1", "loss_percent"),
        ("[networks.a]\nloss_percent = 101", "networks.a.loss_percent"),
        ("[networks.a]\nrate_mbit = 0", "networks.a.rate_mbit"),
        ("[networks.a]\njitter_ms = 1", "cannot be more"),
        ('timeout_s = 0.2\n[matrix]\nnetwork = "public-transport"', "Raise timeout_s"),
        ("pcap = true", "relay that captures"),
    ],
)
def test_refusals(tmp_path, text, complaint):
    with pytest.raises(qrig.InputError, match=complaint):
        load_campaign(written(tmp_path, text))


def test_only_a_real_board_takes_the_relay_off_loopback():
    real = {"target": "zephyr", "platform": "esp32_devkitc/esp32/procpu", "port": "loop://"}
    boards = {"left": real, "host": {"target": "host"}}
    rig = rig_of(boards=boards, server={"url": "coaps://127.0.0.1"})
    assert relay_address(rig, "host") == "127.0.0.1"
    with pytest.raises(qrig.InputError, match=r"server.relay_bind: .* left cannot reach"):
        relay_address(rig, "left")


def test_the_lossy_campaign_has_both_sides_on_every_network():
    campaign = load_campaign("lossy")
    cells = expand(campaign, load_rig(None).select(["host"]))
    planner = campaign.planner(EntropyPlanner)
    assert {*SHIPPED, *planner.networks} == {cell.network for cell in cells}
    assert len(cells) == 2 * len(planner.chosen_networks)


@pytest.mark.builds
def test_a_run_goes_through_its_networks(tmp_path):
    text = """
        iterations = 2
        boots = 1
        pcap = true
        [matrix]
        kex = ["p256", "ml-kem-512", "none"]
        sig = "ecdsa-p256"
        network = ["none", "narrow"]
        [networks.narrow]
        delay_ms = 15
        mtu = 576
    """
    done = qrig.run_campaign(written(tmp_path, text), boards="host", out=tmp_path / "run")
    run = open_run(done.folder)
    assert (done.problems, run.manifest.networks) == ((), {"narrow": Network(delay_ms=15, mtu=576)})
    samples = list(read_samples(run.samples))
    assert len(samples) == 12
    for sample in samples:
        assert ("relay_lost" in sample) == ("network" in sample)
        if "network" in sample:
            assert sample["first_response_time_us"] >= (90_000 if "sig" in sample else 30_000)
    captured = (run.logs / "board-1-host.1.pcap").read_bytes()
    assert b"ecdsa-p256.00.qrig.test" in captured
    assert b"entropy" not in captured
    assert exhibits(run, "crossover")
    assert data_of(caveats(run), "fragments") == {"networks": ["narrow"]}


@pytest.mark.builds
def test_a_dead_network_gives_failed_samples_and_keeps_the_board(tmp_path):
    text = """
        iterations = 1
        timeout_s = 0.1
        [matrix]
        network = "dead"
        [networks.dead]
        loss_percent = 100
    """
    done = qrig.run_campaign(written(tmp_path, text), boards="host", out=tmp_path / "run")
    (sample,) = read_samples(open_run(done.folder).samples)
    assert (sample["status"], sample["relay_lost"] > 0) == ("timeout", True)
    assert ["has no valid sample" in problem for problem in done.problems] == [True]
