cmake_minimum_required(VERSION 3.20)
include(../application.cmake)
project(qrig_sample C)

foreach(setting WIFI_SSID SERVER_ADDRESS SERVER_NAME CA_FILE)
  if("${CONFIG_SAMPLE_${setting}}" STREQUAL "")
    message(FATAL_ERROR "Set CONFIG_SAMPLE_${setting}. qrig's docs/zephyr.md has an example.")
  endif()
endforeach()
if(NOT CONFIG_QRIG_SIG)
  message(FATAL_ERROR "Set CONFIG_QRIG_KEX and CONFIG_QRIG_SIG: the sample needs DTLS.")
endif()

get_filename_component(ca "${CONFIG_SAMPLE_CA_FILE}" ABSOLUTE)
file(READ "${ca}" first_bytes LIMIT 2 HEX)
if(NOT first_bytes MATCHES "^308")
  message(FATAL_ERROR "${ca} is not a DER certificate. Convert a PEM one with "
                      "`openssl x509 -in FILE -outform der -out ca.der`.")
endif()
generate_inc_file_for_target(app "${ca}" "${CMAKE_CURRENT_BINARY_DIR}/ca.inc")
# SOURCE_DATE_EPOCH overrides it.
string(TIMESTAMP build_date "%s" UTC)

target_sources(app PRIVATE src/main.c)
target_include_directories(app PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(app PRIVATE BUILD_DATE=${build_date})
