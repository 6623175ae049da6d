set(source_files conditioner file health ledger quantis raw reader repeats source usb_trial)
list(TRANSFORM source_files REPLACE ".+" "server/source/\\0.c")

add_library(source OBJECT ${source_files})
target_include_directories(source PUBLIC server/source)
target_link_libraries(source PRIVATE platform strict PUBLIC library_headers)
target_link_libraries(source INTERFACE m dl pthread)
