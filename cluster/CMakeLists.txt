heddle_folder(
  SOURCES access.cc applications.cc asks.cc cluster.cc containers.cc labels.cc life_cycle.cc
          masters.cc nodes.cc queue_reports.cc queue_rules.cc reports.cc settings.cc state.cc
  USES common scheduler admission)
