heddle_folder(
  SOURCES app.cc children.cc client.cc local.cc local_conf.cc output.cc run.cc task_output.cc
  USES common proto rpc)

add_executable(heddle main.cc)
target_link_libraries(heddle PRIVATE cli nodemanager resourcemanager CLI11::CLI11)
target_compile_definitions(heddle PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
set_target_properties(heddle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
