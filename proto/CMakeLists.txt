set(messages
    hadoop/client_protocol
    hadoop/container_protocol
    hadoop/ipc
    hadoop/master_protocol
    hadoop/records
    hadoop/reports
    hadoop/tokens
    heddle/logs)
set(services heddle/api heddle/node)

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

list(TRANSFORM messages APPEND .proto OUTPUT_VARIABLE message_files)
list(TRANSFORM services APPEND .proto OUTPUT_VARIABLE service_files)

foreach(name IN LISTS messages services)
  set(outputs ${generated}/proto/${name}.pb.cc ${generated}/proto/${name}.pb.h)
  set(grpc_flags)
  if(name IN_LIST services)
    list(APPEND outputs ${generated}/proto/${name}.grpc.pb.cc ${generated}/proto/${name}.grpc.pb.h)
    set(grpc_flags
        --grpc_out=${generated} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  endif()
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR} --cpp_out=${generated} ${grpc_flags}
            ${CMAKE_CURRENT_SOURCE_DIR}/${name}.proto
    DEPENDS ${message_files} ${service_files}
    VERBATIM)
  list(APPEND sources ${outputs})
endforeach()

add_library(proto STATIC ${sources})
target_include_directories(proto SYSTEM PUBLIC ${generated})
target_link_libraries(proto PUBLIC protobuf::libprotobuf gRPC::grpc++)
