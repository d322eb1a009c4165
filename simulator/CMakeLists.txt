heddle_folder(
  SOURCES models/gang.cc models/launcher.cc models/map_reduce.cc models/spark.cc
          master.cc sampler.cc simulation.cc submission.cc
  USES cluster common)

target_sources(
  simulator
  PRIVATE report/comparison.cc report/csv.cc report/figures.cc report/json.cc report/table.cc
          report/verdict.cc report/words.cc
          report/html/bars.cc report/html/markup.cc report/html/page.cc report/html/timelines.cc)
target_link_libraries(simulator PRIVATE nlohmann_json::nlohmann_json)
