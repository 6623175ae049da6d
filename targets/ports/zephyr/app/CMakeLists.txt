cmake_minimum_required(VERSION 3.20)
set(qrig_settings qrig.conf agent.conf)
include(../application.cmake)
project(qrig_agent C)

target_sources(app PRIVATE src/main.c)
