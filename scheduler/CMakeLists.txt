heddle_folder(
  SOURCES app_profile.cc
          ask_table.cc
          capacity/capacity_policy.cc
          capacity/guarantees.cc
          capacity/json_mappings.cc
          capacity/mappings.cc
          capacity/queue_checks.cc
          capacity/queue_keys.cc
          capacity/queue_reader.cc
          diagnosis.cc
          fair/allocation_file.cc
          fair/amounts.cc
          fair/fair_policy.cc
          fair/placement_rules.cc
          fifo_policy.cc
          node_index.cc
          placement/gangs.cc
          placement/holds.cc
          placement/placer.cc
          policies.cc
          preemption/balances.cc
          preemption/preemptor.cc
          preemption/victims.cc
          queues/access_list.cc
          queues/master_lines.cc
          queues/ordering.cc
          queues/queue.cc
          queues/queue_tree.cc
          queues/ranking.cc
          queues/run_limits.cc
          queues/shares.cc
          queues/user_limits.cc
          scheduler.cc
          sizing.cc
          wait_reason.cc
  USES common
  PRIVATE nlohmann_json::nlohmann_json re2::re2)
