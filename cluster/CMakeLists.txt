heddle_folder(
  SOURCES applications.cc asks.cc cluster.cc containers.cc life_cycle.cc masters.cc nodes.cc
          reports.cc settings.cc state.cc
  USES common scheduler admission)
