# The same module as targets/zephyr/module.yml, for a workspace that holds the whole repository.
name: qrig
build:
  cmake: targets
  kconfig: targets/ports/zephyr/Kconfig
  settings:
    dts_root: targets/ports/zephyr
