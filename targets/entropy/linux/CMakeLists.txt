# The client as a library for Linux programs, and the program behind `qrig fetch`.
target_compile_options(qrig_platform INTERFACE -fPIC -fstack-protector-strong)

add_library(qrig_linux OBJECT system.c)
target_compile_definitions(qrig_linux PRIVATE _GNU_SOURCE)
target_link_libraries(qrig_linux PRIVATE qrig_firmware qrig_strict)

# It is one object with only these names visible, so that a program can have a wolfSSL or a libcoap
# of its own as well.
set(public
  qr_client_connect qr_client_fetch qr_client_refill qr_client_close qr_ticket_forget
  qr_next_key_make qr_next_key_forget
  qr_status_name qr_entropy_get qr_entropy_get_best_effort qr_entropy_get_isr qr_entropy_add
  qr_entropy_top_up qr_entropy_is_ready qr_entropy_credit)
list(TRANSFORM public PREPEND "-Wl,--undefined=" OUTPUT_VARIABLE kept)
list(TRANSFORM public PREPEND "--keep-global-symbol=" OUTPUT_VARIABLE visible)
set(library "${PROJECT_BINARY_DIR}/qrig-client.a")
set(parts $<TARGET_OBJECTS:qrig_linux> $<TARGET_OBJECTS:qrig_port> $<TARGET_FILE:qrig_firmware>)
add_custom_command(OUTPUT "${library}"
  COMMAND "${CMAKE_C_COMPILER}" -r -nostdlib -Wl,--gc-sections ${kept} ${parts} -o client.o
  COMMAND "${CMAKE_OBJCOPY}" --strip-unneeded ${visible} client.o
  COMMAND "${CMAKE_AR}" rcsD "${library}" client.o
  DEPENDS ${parts} qrig_linux qrig_port qrig_firmware
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(qrig_client_library DEPENDS "${library}")

qrig_executable(qrig-fetch fetch_program.c)
add_dependencies(qrig-fetch qrig_client_library)
target_include_directories(qrig-fetch PRIVATE ../include ../../runtime/include)
target_compile_definitions(qrig-fetch PRIVATE _GNU_SOURCE)
target_link_libraries(qrig-fetch PRIVATE "${library}" -pthread)
