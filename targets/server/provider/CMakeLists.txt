# The OpenSSL provider. Of wolfSSL it needs only SHA-512.
qrig_wolfssl(SETTINGS ../wolfssl_settings.h CRYPTO sha512)
target_include_directories(qrig_library_headers INTERFACE ../../entropy/protocol)
target_compile_definitions(qrig_library_headers INTERFACE QR_PORTABLE _GNU_SOURCE)
target_compile_options(qrig_platform INTERFACE
  -O2 -fstack-protector-strong -fPIC -fvisibility=hidden)
add_subdirectory(../source source)

add_library(qrig MODULE provider.c)
set_target_properties(qrig PROPERTIES PREFIX "")
target_link_libraries(qrig PRIVATE qrig_platform qrig_strict qrig_source qrig_libraries)
# A read that has hung is still inside it when OpenSSL unloads it.
target_link_options(qrig PRIVATE -Wl,-z,nodelete,-z,defs)
