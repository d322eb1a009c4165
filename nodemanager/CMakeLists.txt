heddle_folder(
  SOURCES applications.cc
          container.cc
          container_manager.cc
          container_protocol.cc
          folders.cc
          hardware.cc
          health/health.cc
          health/rules.cc
          janitor.cc
          localizer/cache.cc
          localizer/download.cc
          localizer/fetch.cc
          localizer/name_nodes.cc
          localizer/resource.cc
          localizer/source.cc
          localizer/unpack.cc
          localizer/web_hdfs.cc
          logs/aggregated.cc
          logs/archive.cc
          logs/log_folder.cc
          logs/reader.cc
          logs/size_watch.cc
          logs/tfile.cc
          logs/web.cc
          manager_link.cc
          node_manager.cc
          node_store.cc
          runtime/cgroups.cc
          runtime/descendants.cc
          runtime/keeper.cc
          runtime/keepers.cc
          runtime/kernel_files.cc
          runtime/launch_script.cc
          runtime/memory_watch.cc
          runtime/site_environment.cc
          runtime/spawner.cc
          runtime/work_folder.cc
          settings.cc
          shuffle/map_output.cc
          shuffle/request.cc
          shuffle/server.cc
          users/accounts.cc
          users/rights.cc
  USES common proto rpc
  PRIVATE absl::strings Boost::url CURL::libcurl LibArchive::LibArchive
          nlohmann_json::nlohmann_json re2::re2 ZLIB::ZLIB)
