heddle_folder(SOURCES task_room_gate.cc USES common scheduler)
