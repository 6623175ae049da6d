cmake_minimum_required(VERSION 3.20)
# The same agent as ../app, radio and all, around another core.
list(PREPEND EXTRA_CONF_FILE "${CMAKE_CURRENT_LIST_DIR}/../app/prj.conf")
include(../application.cmake)
project(qrig_token C)

target_sources(app PRIVATE ../app/src/main.c)
