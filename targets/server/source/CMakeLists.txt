add_library(qrig_source OBJECT
  conditioner.c file.c health.c ledger.c quantis.c raw.c reader.c repeats.c source.c state.c
  status.c system_pool.c usb_trial.c)
target_include_directories(qrig_source PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(qrig_source PRIVATE qrig_platform qrig_strict PUBLIC qrig_library_headers)
target_link_libraries(qrig_source INTERFACE m dl pthread)
