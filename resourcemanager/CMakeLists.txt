heddle_folder(
  SOURCES api/applications_service.cc
          api/masters_service.cc
          api/wire.cc
          core.cc
          hadoop/client_protocol.cc
          hadoop/master_protocol.cc
          hadoop/report_wire.cc
          hadoop/request_wire.cc
          node_links.cc
          resource_manager.cc
          token_authority.cc
  USES common proto scheduler admission cluster rpc)
