# Libraries, all from Debian 12. scripts/install-packages names their packages.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

find_package(Protobuf MODULE REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)  # Also finds RE2.
find_package(glog CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(RocksDB CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS url)
find_package(CURL REQUIRED)
find_package(LibArchive REQUIRED)
find_package(LibXml2 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)

# ZooKeeper's C client has no package file, and hides its blocking calls unless THREADED is defined.
find_library(ZOOKEEPER_LIBRARY zookeeper_mt REQUIRED)
add_library(zookeeper UNKNOWN IMPORTED)
set_target_properties(zookeeper PROPERTIES IMPORTED_LOCATION ${ZOOKEEPER_LIBRARY}
                                           INTERFACE_COMPILE_DEFINITIONS THREADED)

# Its package file would bring in a web server too.
find_library(PROMETHEUS_LIBRARY prometheus-cpp-core REQUIRED)
add_library(prometheus UNKNOWN IMPORTED)
set_target_properties(prometheus PROPERTIES IMPORTED_LOCATION ${PROMETHEUS_LIBRARY})

# The web UI's charts. It is built into the binary.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)

# Messages are many small allocations, on which glibc's allocator is slow.
find_library(MIMALLOC_LIBRARY mimalloc REQUIRED)
