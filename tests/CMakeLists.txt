find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_library(test_support STATIC support/support.cc)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC common GTest::gmock)

# heddle_test(folder SOURCES... USES libraries...): the tests of one folder, as one program.
function(heddle_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  add_executable(${name}_test ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name}_test PRIVATE test_support GTest::gtest_main ${arg_USES})
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)
endfunction()

heddle_test(common common/config_test.cc common/spelling_test.cc common/values_test.cc)
heddle_test(scheduler scheduler/ranked_set_test.cc scheduler/shares_test.cc USES scheduler)
heddle_test(
  cluster
  admission/deadlock_search_test.cc
  admission/jams_test.cc
  admission/jobs.cc
  admission/policies_test.cc
  admission/task_room_test.cc
  cluster/access_test.cc
  cluster/allocate_test.cc
  cluster/crash_history.cc
  cluster/hold_test.cc
  cluster/invariants.cc
  cluster/labels_test.cc
  cluster/life_cycle_test.cc
  cluster/operator_reports_test.cc
  cluster/plan_test.cc
  cluster/property_test.cc
  cluster/random_site.cc
  cluster/recovery_test.cc
  cluster/refresh_test.cc
  cluster/sharing_property_test.cc
  cluster/site.cc
  cluster/stints_test.cc
  cluster/test_cluster.cc
  cluster/upkeep_test.cc
  cluster/waiting_invariants.cc
  scheduler/capacity_test.cc
  scheduler/fair_test.cc
  scheduler/placement_test.cc
  scheduler/preemption_test.cc
  simulator/simulation_test.cc
  USES cluster simulator)
heddle_test(input simulator/input_trace_test.cc simulator/input_workload_test.cc
            USES simulator_input ZLIB::ZLIB)
target_compile_definitions(input_test PRIVATE HEDDLE_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
heddle_test(report simulator/report_test.cc USES simulator nlohmann_json::nlohmann_json)
heddle_test(resourcemanager resourcemanager/format_test.cc USES resourcemanager)
add_library(ipc_client STATIC rpc/ipc_client.cc)
target_link_libraries(ipc_client PUBLIC rpc test_support)
heddle_test(rpc rpc/encoding_test.cc rpc/session_test.cc USES ipc_client)
heddle_test(
  nodemanager
  nodemanager/cgroups_test.cc
  nodemanager/launch_script_test.cc
  nodemanager/localizer_test.cc
  nodemanager/name_nodes_test.cc
  nodemanager/node_store_test.cc
  nodemanager/shuffle_test.cc
  nodemanager/tfile_test.cc
  USES nodemanager LibArchive::LibArchive ZLIB::ZLIB)
target_compile_definitions(nodemanager_test PRIVATE HEDDLE_STORES="${CMAKE_CURRENT_SOURCE_DIR}/e2e/stores")

add_subdirectory(fuzz)
