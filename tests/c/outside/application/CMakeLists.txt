# An application as an outside package would write it. The harness gives it OPERATION and ROUNDS.
qrig_third_party("${OPERATION}")
qrig_application(NEEDS instruments ${ALSO_NEEDS} STACK_BYTES 65536 SOURCES commands.c)
target_compile_definitions(qrig_firmware PRIVATE ROUNDS=${ROUNDS})
