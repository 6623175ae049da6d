# Makes the library `core`: the entropy client, or the application whose folder starts its name.
if(QRIG_APPLICATION MATCHES "^([a-z]+)")
  include(${CMAKE_MATCH_1}/${CMAKE_MATCH_1}.cmake)
else()
  include(core/core.cmake)
endif()
