description: A stub
compatible: "espressif,esp32-uart"
include: base.yaml
