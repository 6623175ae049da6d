cmake_minimum_required(VERSION 3.20)
set(qrig_settings agent.conf)
include(../application.cmake)
project(qrig_generic C)

target_sources(app PRIVATE ../src/main_without_network.c)
