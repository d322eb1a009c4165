# heddle_folder(SOURCES ... [USES folder...] [PUBLIC library...] [PRIVATE library...])
#
# Makes the current folder a library of the same name. The repository's root is on no include
# path: each folder is reached through a link of its own, which only the targets that USE it can
# see. Including from any other folder does not compile.
function(heddle_folder)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "SOURCES;USES;PUBLIC;PRIVATE")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)

  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)

  add_library(${name} STATIC ${arg_SOURCES})
  target_include_directories(${name} PUBLIC ${include_root})
  target_link_libraries(${name} PUBLIC ${arg_USES} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
