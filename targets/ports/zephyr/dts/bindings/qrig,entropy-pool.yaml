description: |
  qrig's BLAKE2s entropy pool. It is topped up from a hardware generator, and
  takes entropy from elsewhere through entropy_add_entropy().

compatible: "qrig,entropy-pool"

include: base.yaml

properties:
  source:
    type: phandle
    required: true
    description: |
      The hardware generator. Its get_entropy must not sleep, because
      interrupts fall back on it.
