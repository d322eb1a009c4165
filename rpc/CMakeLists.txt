heddle_folder(
  SOURCES convert.cc
          daemon.cc
          grpc/client.cc
          grpc/server.cc
          grpc/transport.cc
          http/fetch.cc
          http/json.cc
          http/monitoring.cc
          http/request.cc
          http/server.cc
          ipc/exceptions.cc
          ipc/server.cc
          ipc/session.cc
          managers.cc
          net/connection.cc
          net/event_loop.cc
          net/socket.cc
          net/worker_pool.cc
          security/access_policy.cc
          security/audit.cc
          security/cluster_credential.cc
          security/credentials.cc
          security/crypto.cc
          security/digest_md5.cc
          security/host_list.cc
          security/origin.cc
          security/secrets.cc
          shell.cc
          store/rocks_store.cc
          writable.cc
  USES common proto
  PUBLIC absl::any_invocable glog::glog
  PRIVATE absl::strings absl::synchronization Boost::url CURL::libcurl nlohmann_json::nlohmann_json
          gRPC::grpc++ gRPC::grpc++_reflection OpenSSL::Crypto prometheus re2::re2
          RocksDB::rocksdb-shared Threads::Threads)
set_source_files_properties(http/monitoring.cc PROPERTIES COMPILE_DEFINITIONS
                            HEDDLE_VERSION="${PROJECT_VERSION}")
