# libcoap's example server on the libraries as our server compiles them, so the two cannot drift.
cmake_minimum_required(VERSION 3.20)
project(example_server C ASM)

add_subdirectory("${QRIG_TARGETS_DIR}" qrig EXCLUDE_FROM_ALL)
find_package(Threads REQUIRED)
# The second file has a stub that the example calls and our server does not.
add_executable(coap-server "${LIBCOAP_DIR}/examples/coap-server.c" "${LIBCOAP_DIR}/src/coap_notls.c")
target_link_libraries(coap-server PRIVATE qrig_platform qrig_libraries qrig_library_headers Threads::Threads)
