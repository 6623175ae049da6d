# Scenarios for twister. docs/automation.md says how to run them.
common:
  tags:
    - qrig
    - wifi
  harness: pytest
  harness_config:
    pytest_dut_scope: session
  timeout: 900
  platform_allow:
    - esp32_devkitc/esp32/procpu
    - esp32s3_devkitc/esp32s3/procpu
    - esp32c3_devkitm
    - esp32c6_devkitc/esp32c6/hpcore
    - qemu_riscv32
tests:
  qrig.agent.fast:
    extra_configs:
      - CONFIG_QRIG_PROFILE_FAST=y
  qrig.agent.paper:
    extra_configs:
      - CONFIG_QRIG_PROFILE_PAPER=y
  qrig.agent.post_quantum:
    extra_configs:
      - CONFIG_QRIG_KEX="ml-kem-512"
      - CONFIG_QRIG_SIG="ml-dsa-44"
  qrig.agent.classical:
    extra_configs:
      - CONFIG_QRIG_KEX="p256"
      - CONFIG_QRIG_SIG="ecdsa-p256"
