heddle_folder(
  SOURCES master.cc
          models/gang.cc
          models/launcher.cc
          models/map_reduce.cc
          models/spark.cc
          report/comparison.cc
          report/csv.cc
          report/figures.cc
          report/html/bars.cc
          report/html/markup.cc
          report/html/page.cc
          report/html/timelines.cc
          report/json.cc
          report/table.cc
          report/verdict.cc
          report/words.cc
          sampler.cc
          simulation.cc
          submission.cc
  USES cluster common
  PRIVATE nlohmann_json::nlohmann_json)

add_subdirectory(input)
target_link_libraries(simulator PUBLIC simulator_input)
