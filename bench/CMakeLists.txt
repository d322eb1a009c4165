add_executable(core_bench core.cc)
target_link_libraries(core_bench PRIVATE cluster)
