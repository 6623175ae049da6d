# The load generator. It shares the server's wolfSSL, so that it can keep the server busy.
qrig_executable(qrig-load
  core/algorithms.c
  server/load/main.c
  server/load/message.c
  server/load/options.c
  server/load/session.c
  server/load/tally.c
  server/load/tls.c)
find_package(Threads REQUIRED)
target_link_libraries(qrig-load PRIVATE libraries library_headers Threads::Threads)
