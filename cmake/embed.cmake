# heddle_embed(OUTPUT header function file...)
#
# Writes the source file OUTPUT. It defines `function`, which `header` declares, as a map from each
# file's name to its contents.
function(heddle_embed output header function)
  set(text "#include \"${header}\"\n")
  foreach(path IN LISTS ARGN)
    cmake_path(GET path FILENAME name)
    string(MAKE_C_IDENTIFIER "embedded_${name}" start)
    string(APPEND text "asm(R\"(.pushsection .rodata\n${start}: .incbin \"${path}\"\n"
                       "${start}_end:\n.popsection)\");\n"
                       "extern \"C\" const char ${start}[], ${start}_end[];\n")
    string(APPEND entries "{\"${name}\", {${start}, ${start}_end}},\n")
  endforeach()
  set(type "std::map<std::string_view, std::string_view>")
  string(APPEND text "const ${type}& ${function}() {\n"
                     "static const ${type} files = {\n${entries}};\nreturn files;\n}\n")
  file(CONFIGURE OUTPUT ${output} CONTENT "${text}" @ONLY)
  set_source_files_properties(${output} PROPERTIES OBJECT_DEPENDS "${ARGN}")
endfunction()
