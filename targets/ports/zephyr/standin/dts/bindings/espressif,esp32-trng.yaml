description: A stub
compatible: "espressif,esp32-trng"
include: base.yaml
