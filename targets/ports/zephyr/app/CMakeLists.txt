cmake_minimum_required(VERSION 3.20)
include(../application.cmake)
project(qrig_agent C)

target_sources(app PRIVATE src/main.c)
