heddle_folder(
  SOURCES applications.cc
          container.cc
          container_manager.cc
          container_protocol.cc
          folders.cc
          janitor.cc
          localizer/cache.cc
          localizer/fetch.cc
          localizer/resource.cc
          localizer/unpack.cc
          log_reader.cc
          manager_link.cc
          node_manager.cc
          node_store.cc
          runtime/descendants.cc
          runtime/keeper.cc
          runtime/keepers.cc
          runtime/launch_script.cc
          runtime/site_environment.cc
          runtime/spawner.cc
          runtime/work_folder.cc
          settings.cc
          shuffle/map_output.cc
          shuffle/request.cc
          shuffle/server.cc
  USES common proto rpc
  PRIVATE absl::strings Boost::url LibArchive::LibArchive re2::re2 ZLIB::ZLIB)
