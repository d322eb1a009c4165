# Only messages are generated. Services are served and called by name: see rpc/grpc.
set(protos
    hadoop/admin_protocol.proto
    hadoop/client_protocol.proto
    hadoop/container_protocol.proto
    hadoop/ha_protocol.proto
    hadoop/ipc.proto
    hadoop/master_protocol.proto
    hadoop/records.proto
    hadoop/reports.proto
    hadoop/tokens.proto
    heddle/api.proto
    heddle/logs.proto
    heddle/node.proto
    heddle/node_store.proto
    heddle/store.proto)

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

foreach(proto IN LISTS protos)
  string(REPLACE .proto .pb stem ${generated}/proto/${proto})
  add_custom_command(
    OUTPUT ${stem}.cc ${stem}.h
    COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR} --cpp_out=${generated}
            ${CMAKE_CURRENT_SOURCE_DIR}/${proto}
    DEPENDS ${protos}
    VERBATIM)
  list(APPEND sources ${stem}.cc)
endforeach()

add_library(proto STATIC ${sources})
target_include_directories(proto SYSTEM PUBLIC ${generated})
target_link_libraries(proto PUBLIC protobuf::libprotobuf)
