heddle_folder(
  SOURCES api/admin_service.cc
          api/applications_service.cc
          api/masters_service.cc
          api/wire.cc
          core.cc
          groups.cc
          ha/election.cc
          ha/ha_protocol.cc
          ha/leader_watch.cc
          ha/members.cc
          ha/web.cc
          hadoop/admin_protocol.cc
          hadoop/client_protocol.cc
          hadoop/master_protocol.cc
          hadoop/report_wire.cc
          hadoop/request_wire.cc
          node_links.cc
          ports.cc
          racks.cc
          refresher.cc
          resource_manager.cc
          services.cc
          settings.cc
          store/application_record.cc
          store/format.cc
          store/journal.cc
          store/settings.cc
          store/stored_state.cc
          token_authority.cc
          zoo/lease.cc
          zoo/session.cc
          zoo/settings.cc
          zoo/zoo_store.cc
  USES common proto scheduler admission cluster rpc
  PRIVATE absl::time Boost::url nlohmann_json::nlohmann_json zookeeper)
