include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
set(embedded ${PROJECT_BINARY_DIR}/generated/web_ui.cc)
file(GLOB ui CONFIGURE_DEPENDS web/ui/*.css web/ui/*.html web/ui/*.js web/ui/*.svg)
heddle_embed(${embedded} resourcemanager/web/pages.h heddle::resourcemanager::web::EmbeddedFiles
             ${ui} ${CHART_JS})

heddle_folder(
  SOURCES access/gate.cc
          access/groups.cc
          access/rules.cc
          api/admin_service.cc
          api/applications_service.cc
          api/cluster_service.cc
          api/listing.cc
          api/masters_service.cc
          api/nodes_service.cc
          api/wire.cc
          core.cc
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
          nodes/node_files.cc
          nodes/node_links.cc
          nodes/racks.cc
          ports.cc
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
          web/applications.cc
          web/cluster.cc
          web/front.cc
          web/gateway.cc
          web/monitoring.cc
          web/pages.cc
          web/proxy.cc
          web/queues.cc
          web/requests.cc
          web/rest_api.cc
          zoo/lease.cc
          zoo/session.cc
          zoo/settings.cc
          zoo/zoo_store.cc
          ${embedded}
  USES common proto scheduler admission cluster rpc
  PRIVATE absl::strings absl::time Boost::url nlohmann_json::nlohmann_json re2::re2 zookeeper)
