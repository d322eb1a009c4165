heddle_folder(
  SOURCES applications.cc
          cluster.cc
          containers.cc
          jams.cc
          labels.cc
          life_cycle.cc
          masters.cc
          nodes.cc
          recovery.cc
          reports/plan.cc
          reports/queue_reports.cc
          reports/reports.cc
          reports/trend.cc
          rules/access.cc
          rules/asks.cc
          rules/queue_rules.cc
          rules/tags.cc
          settings.cc
          state.cc
          upkeep/suspects.cc
          upkeep/upkeep.cc
  USES common scheduler admission
  PUBLIC Boost::headers)
