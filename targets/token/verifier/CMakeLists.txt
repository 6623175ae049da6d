# liboqs's Falcon as a shared library, with which the harness verifies the token's signatures.
qrig_use_source(liboqs)
qrig_liboqs(falcon)

# CMake wants an object to link, although all of the code is in the archive.
file(CONFIGURE OUTPUT empty.c CONTENT "")
target_sources(qrig_libraries PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/empty.c")
add_library(qrig-liboqs MODULE $<TARGET_OBJECTS:qrig_libraries>)
add_dependencies(qrig-liboqs qrig_liboqs)
set_target_properties(qrig-liboqs PROPERTIES PREFIX "")
target_link_libraries(qrig-liboqs PRIVATE "${LIBOQS_BUILD}/lib/liboqs.a" m pthread)
target_link_options(qrig-liboqs PRIVATE -Wl,--undefined=OQS_SIG_falcon_1024_verify,-z,noexecstack)
