heddle_folder(
  SOURCES api/admin_service.cc
          api/applications_service.cc
          api/masters_service.cc
          api/wire.cc
          core.cc
          groups.cc
          hadoop/admin_protocol.cc
          hadoop/client_protocol.cc
          hadoop/master_protocol.cc
          hadoop/report_wire.cc
          hadoop/request_wire.cc
          node_links.cc
          racks.cc
          refresher.cc
          resource_manager.cc
          settings.cc
          store/application_record.cc
          store/format.cc
          store/journal.cc
          store/rocks_store.cc
          store/stored_state.cc
          token_authority.cc
  USES common proto scheduler admission cluster rpc
  PRIVATE absl::time RocksDB::rocksdb-shared)
