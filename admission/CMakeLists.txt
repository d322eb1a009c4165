heddle_folder(
  SOURCES packing.cc
          policies.cc
          reserve_gate.cc
          safe/habits.cc
          safe/pacer.cc
          safe/safe_gate.cc
          safe/task_room.cc
          safe/turns.cc
          standstill.cc
  USES common scheduler)
