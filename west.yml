# Makes this repository the manifest of a workspace. docs/zephyr.md has the commands.
manifest:
  version: "0.13"
  projects:
    - name: zephyr
      url: https://github.com/zephyrproject-rtos/zephyr
      revision: v4.3.0
      clone-depth: 1
      import:
        name-allowlist:
          - hal_espressif
          - hal_xtensa
          - mbedtls # the Wi-Fi driver selects it
  self:
    path: qrig
