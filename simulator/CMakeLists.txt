heddle_folder(
  SOURCES models/gang.cc models/launcher.cc models/map_reduce.cc models/spark.cc
          master.cc sampler.cc simulation.cc submission.cc
  USES cluster common)

add_subdirectory(input)
target_link_libraries(simulator PUBLIC simulator_input)
