heddle_folder(
  SOURCES audit/audit.cc audit/hadoop_keys.cc audit/names.cc audit/queue_keys.cc audit/verdict.cc
          account.cc address.cc config.cc container_files.cc files.cc ids.cc key.cc
          resource_types.cc settings_reader.cc spelling.cc status.cc text.cc xml.cc
  PUBLIC absl::flat_hash_map absl::hash fmt::fmt
  PRIVATE absl::strings LibXml2::LibXml2)
