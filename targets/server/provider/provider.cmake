# The OpenSSL provider. Of wolfSSL it needs only SHA-512.
set_target_properties(libraries PROPERTIES EXCLUDE_FROM_ALL ON)
target_compile_definitions(library_headers INTERFACE QR_SERVER QR_PORTABLE _GNU_SOURCE)
target_compile_options(platform INTERFACE -O2 -fstack-protector-strong -fPIC -fvisibility=hidden)
include(server/source/source.cmake)

add_library(hash OBJECT "${WOLFSSL_DIR}/wolfcrypt/src/sha512.c")
target_link_libraries(hash PRIVATE platform library_headers)

add_library(qrig MODULE server/provider/provider.c)
set_target_properties(qrig PROPERTIES PREFIX "")
target_link_libraries(qrig PRIVATE platform strict source hash)
# A read that has hung is still inside it when OpenSSL unloads it.
target_link_options(qrig PRIVATE -Wl,-z,nodelete,-z,defs)
