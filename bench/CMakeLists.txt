add_executable(core_bench core.cc)
target_link_libraries(core_bench PRIVATE cluster)

add_executable(load load/main.cc load/master.cc load/nodes.cc)
target_include_directories(load PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(load PRIVATE ${MIMALLOC_LIBRARY} ipc_client CLI11::CLI11)
