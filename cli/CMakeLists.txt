heddle_folder(
  SOURCES config/check.cc config/reference.cc config/site.cc config/values.cc
          sim/command.cc sim/output_file.cc sim/progress_bar.cc sim/runner.cc sim/variants.cc
          sim/workloads.cc
          help/completion.cc help/manual.cc status/plan.cc status/status.cc status/top.cc
          run/command.cc run/master.cc run/session.cc run/task_output.cc
          app.cc children.cc client.cc local.cc local_conf.cc logs.cc node.cc output.cc state.cc
  USES admission cluster common nodemanager proto resourcemanager rpc scheduler simulator
  PRIVATE nlohmann_json::nlohmann_json)

add_executable(heddle main.cc)
# A sanitizer brings an allocator of its own.
if(NOT "${CMAKE_CXX_FLAGS}" MATCHES -fsanitize AND NOT HEDDLE_FUZZ)
  target_link_libraries(heddle PRIVATE ${MIMALLOC_LIBRARY})
endif()
target_link_libraries(heddle PRIVATE cli CLI11::CLI11)
target_compile_definitions(heddle PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
set_target_properties(heddle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
