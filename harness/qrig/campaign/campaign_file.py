"""A campaign says what to measure."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field

from qrig.build.recipes import Recipe
from qrig.campaign.own_profiles import MOST_PROFILES, OwnProfile
from qrig.core import algorithms, files
from qrig.core.budgets import Budget
from qrig.core.configurations import DEFAULTS, Configuration, combine
from qrig.core.errors import InputError
from qrig.core.files import Count, Several, Table
from qrig.core.names import choose, normalize
from qrig.core.networks import Network
from qrig.core.paths import CONFIGS
from qrig.core.profiles import own_name, resolve
from qrig.core.saved_text import read_toml
from qrig.trials import TRIALS
from qrig.workloads.entropy import network_checks, sessions
from qrig.workloads.primitives import algorithms as primitives
from qrig.workloads.qkd import dimensions as hybrid
from qrig.workloads.token import algorithms as tokens

DEFAULT_MTU = 1400
LEAST_RETRY_MS = 200  # as in targets/core/retry.c
MOST_ITERATIONS = 1_000_000
Size = Annotated[Count, Field(ge=16, le=256)]
Seconds = Annotated[files.Number, Field(ge=0.01, le=86_400)]


class Matrix(Table):
    kex: Several[Annotated[str, AfterValidator(algorithms.kex_name)]] = DEFAULTS["kex"]
    sig: Several[Annotated[str, AfterValidator(algorithms.tls_sig_name)]] = DEFAULTS["sig"]
    verify: Several[bool] = DEFAULTS["verify"]
    profile: Several[files.Text] = DEFAULTS["profile"]
    path: Several[Annotated[str, files.one_of(("direct", "mixed"), "path")]] | None = None
    session: Several[Annotated[str, AfterValidator(sessions.session_name)]] = DEFAULTS["session"]
    cipher: Several[Annotated[str, AfterValidator(sessions.cipher_name)]] | None = None
    network: Several[files.Text] | None = None
    paired: bool = False
    algorithm: Several[Annotated[str, AfterValidator(primitives.algorithm_name)]] = DEFAULTS[
        "algorithm"
    ]
    op: Several[Annotated[str, AfterValidator(primitives.op_name)]] = DEFAULTS["op"]
    implementation: Several[Annotated[str, AfterValidator(primitives.implementation_name)]] = (
        DEFAULTS["implementation"]
    )
    tls: Several[Annotated[str, BeforeValidator(hybrid.tls_version)]] = DEFAULTS["tls"]
    combiner: Several[Annotated[str, AfterValidator(hybrid.combiner_name)]] = DEFAULTS["combiner"]
    nodelay: Several[bool] = (True,)

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _pairs_line_up(
        cls, table: object, validate: pydantic.ModelWrapValidatorHandler[Self]
    ) -> Self:
        matrix = validate(table)
        if matrix.paired and isinstance(table, dict):
            for typed, values in table.items():
                key = normalize(typed)
                # Repeats count once, which would shift every pair after them.
                is_listed = key in ("kex", "sig") and isinstance(values, list)
                if is_listed and len(values) > len(getattr(matrix, key)):
                    raise ValueError(f"with paired = true, {key} may name each algorithm once.")
        matrix.configurations()
        return matrix

    def configurations(self) -> list[Configuration]:
        return list(combine(self.kex, self.sig, self.verify, paired=self.paired))


class Campaign(Table):
    format: files.Format = files.FORMAT
    name: Annotated[str, Field(max_length=200), AfterValidator(files.printable)] = ""
    description: Annotated[str, Field(max_length=2000)] = ""
    iterations: Annotated[Count, Field(ge=1, le=MOST_ITERATIONS)] = 100
    boots: Annotated[Count, Field(ge=1, le=100)] = 5
    trials: Several[Annotated[str, files.one_of(TRIALS, "trial")]] = DEFAULTS["trials"]
    request_size: Size = 32
    pool_sizes: Several[Size] = (16, 32, 64, 128, 256)
    timeout_s: Annotated[files.Number, Field(ge=0.01, le=600)] = 10
    # The largest DTLS datagram. Below 576 bytes even a first hello would need fragments.
    mtu: Annotated[Count, Field(ge=576, le=DEFAULT_MTU)] = DEFAULT_MTU
    # Within 100 ms of its last, the server ignores a request for a repeat.
    least_retry_ms: Annotated[Count, Field(ge=110, le=60_000)] = LEAST_RETRY_MS
    matrix: Matrix = Matrix()
    budgets: Annotated[tuple[Budget, ...], Field(max_length=1000), files.OneOrMore] = ()
    networks: Annotated[
        dict[Annotated[str, AfterValidator(network_checks.own_name)], Network],
        Field(max_length=network_checks.MOST_NETWORKS),
    ] = Field(default_factory=dict)
    profiles: Annotated[
        dict[Annotated[str, AfterValidator(own_name)], OwnProfile], Field(max_length=MOST_PROFILES)
    ] = Field(default_factory=dict)
    pcap: bool = False
    # These three are for the hybrid trial.
    when_no_key: Annotated[str, files.one_of(hybrid.POLICIES, "policy")] = hybrid.FAIL
    wait_for_key_s: Annotated[files.Number, Field(ge=0, le=3600)] = 10
    keys_per_minute: Annotated[Count, Field(ge=1, le=10**9)] = 10_000
    # The rest are for the primitive and leakage trials.
    duration_s: Seconds | None = None
    block_limit_s: Seconds | None = None
    operation_timeout_s: Seconds = 7200
    time_budget_ms: Annotated[files.Number, Field(gt=0)] = 500
    payloads: Several[Annotated[Count, Field(ge=1, le=10**12)]] = (64, 1024, 102_400)

    @property
    def primitives(self) -> list[tuple[str, str]]:
        return primitives.implemented(self.matrix.algorithm, self.matrix.implementation)

    @property
    def token_algorithms(self) -> list[str]:
        return primitives.of_token(self.matrix.algorithm)

    @property
    def ops(self) -> tuple[str, ...]:
        return self.matrix.op

    @pydantic.model_validator(mode="after")
    def _suits_its_trials(self) -> Self:
        for key in ("duration_s", "block_limit_s"):
            if getattr(self, key) and not any(TRIALS[name].is_primitive for name in self.trials):
                raise ValueError(f"{key}: only the primitive and leakage trials use it. Remove it.")
        if self.duration_s and self.block_limit_s:
            raise ValueError("block_limit_s: duration_s already ends each block. Keep one of them.")
        controls = [sig for sig in self.matrix.sig if sig not in algorithms.SIGNATURES]
        if controls and hybrid.TRIAL not in self.trials:
            raise ValueError(
                f"matrix.sig: {controls[0]!r} is only for the hybrid trial. The choices are: "
                f"{', '.join(algorithms.SIGNATURES)}."
            )
        self._check_algorithms()
        for name in self.trials:
            if not TRIALS[name].variants(self):
                raise ValueError(
                    f"matrix: the {name} trial has none of these operations of these algorithms."
                )
        return self

    def _check_algorithms(self) -> None:
        by_token = tokens.TRIAL in self.trials
        is_token_alone = by_token and not any(TRIALS[name].is_primitive for name in self.trials)
        implementations = () if is_token_alone else self.matrix.implementation
        try:
            for pattern in self.matrix.algorithm:
                primitives.check_is_measured(pattern, implementations, by_token=by_token)
        except ValueError as error:
            raise ValueError(f"matrix.algorithm: {error}") from None

    @property
    def chosen_profiles(self) -> dict[str, str | None]:
        """Each with its base. A shipped one has none."""
        return resolve(self.matrix.profile, {name: own.base for name, own in self.profiles.items()})

    @cached_property
    def recipes(self) -> dict[str, Recipe]:
        """Read once, so that every image of a profile has the same sources. Raises InputError."""
        chosen = self.chosen_profiles
        return {name: own.recipe(name) for name, own in self.profiles.items() if name in chosen}

    @pydantic.model_validator(mode="after")
    def _knows_its_profiles(self) -> Self:
        networks = set(map(normalize, self.chosen_networks))
        for name, base in self.chosen_profiles.items():
            if base and normalize(name) in networks:
                raise ValueError(f"{name!r} names both a profile and a network. Rename one.")
        return self

    @property
    def chosen_networks(self) -> dict[str, Network | None]:
        """None for the path with no relay."""
        return network_checks.resolve(self.matrix.network, self.networks)

    @pydantic.model_validator(mode="after")
    def _suits_its_networks(self) -> Self:
        relayed = {name: network for name, network in self.chosen_networks.items() if network}
        for name, network in relayed.items():
            network_checks.check_time(name, network, self.timeout_s)
        if self.pcap and not relayed:
            raise ValueError(
                "pcap: it is the relay that captures. List a network under [matrix]. An empty "
                "[networks.NAME] is a relay that changes nothing."
            )
        return self

    @pydantic.model_validator(mode="before")
    @classmethod
    def _misplaced_keys(cls, table: object) -> object:
        """In TOML a key added at the end of the file lands in the last table."""
        if not isinstance(table, dict):
            return table
        for key, value in table.items():
            if normalize(key) in Matrix.model_fields:
                is_table = normalize(key) in ("network", "profile") and isinstance(value, dict)
                hint = f" To define one, write [{normalize(key)}s.NAME]." * is_table
                raise ValueError(f"{key!r} belongs under [matrix].{hint}")
            if normalize(key) == "matrix" and isinstance(value, dict):
                for inner in value:
                    if normalize(inner) in map(normalize, cls.model_fields):
                        raise ValueError(f"{inner!r} belongs above the line [matrix].")
        return table


def shipped_campaigns() -> dict[str, Path]:
    return {path.stem: path for path in sorted((CONFIGS / "campaigns").glob("*.toml"))}


def _locate(campaign: str | Path) -> Path:
    path = Path(campaign)
    if path.exists() and not path.is_dir():
        return path
    if isinstance(campaign, Path) or path.suffix or len(path.parts) > 1:
        raise InputError(f"{path}: there is no such campaign file.")
    shipped = shipped_campaigns()
    try:
        return shipped[choose(campaign, shipped, "campaign")]
    except ValueError as error:
        raise InputError(f"{error} Or give the path of a campaign file.") from None


def load_campaign(campaign: str | Path, iterations: int | None = None) -> Campaign:
    """From a path, or the name of a shipped campaign."""
    path = _locate(campaign)
    loaded = files.validate(Campaign, read_toml(path), path)
    settings = loaded.model_dump()
    settings["name"] = loaded.name or "".join(filter(str.isprintable, path.stem)).strip() or "run"
    settings["matrix"]["profile"] = list(loaded.chosen_profiles)
    if iterations is not None:
        settings["iterations"] = iterations
    return files.validate(Campaign, settings, "the options")
