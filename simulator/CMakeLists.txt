heddle_folder(
  SOURCES simulation.cc
  USES cluster common)
