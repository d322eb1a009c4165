heddle_folder(
  SOURCES ask_table.cc fair/allocation_file.cc fair/fair_policy.cc master_lines.cc node_index.cc
          policies.cc queue.cc queue_tree.cc scheduler.cc sizing.cc wait_reason.cc
  USES common)
