from qrig.cli.terminal import AlarmBitsOption, ClaimOption, SourceOption
from qrig.workloads.entropy.server.api import provider_configuration
from qrig.workloads.entropy.server.sources import DEFAULT_ALARM_BITS, DEFAULT_CLAIM, SYSTEM


def provider(
    source: SourceOption = SYSTEM,
    claim: ClaimOption = DEFAULT_CLAIM,
    alarm_bits: AlarmBitsOption = DEFAULT_ALARM_BITS,
) -> None:
    print(provider_configuration(source, claim, alarm_bits), end="")
