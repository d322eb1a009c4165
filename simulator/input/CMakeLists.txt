# A library of its own, so that it and its tests build without the cluster.

set(example_file ${PROJECT_SOURCE_DIR}/examples/burst.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${example_file})
file(READ ${example_file} example)
file(CONFIGURE OUTPUT example.inc CONTENT "R\"toml(@example@)toml\"" @ONLY)

add_library(
  simulator_input STATIC
  draft.cc fields.cc generators.cc input.cc job_blocks.cc json.cc scale.cc source.cc toml.cc
  value.cc workload_file.cc
  traces/google.cc traces/history.cc traces/reader.cc traces/rows.cc traces/rumen.cc traces/sls.cc
  traces/swim.cc traces/trace_set.cc)
target_include_directories(simulator_input PUBLIC ${PROJECT_BINARY_DIR}/include/simulator
                           PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(
  simulator_input
  PUBLIC common
  PRIVATE absl::strings absl::time nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
          ZLIB::ZLIB)
