# Run by `cmake --install`: the files that name the prefix, or that the program prints.

cmake_policy(VERSION 3.25)
include(GNUInstallDirs)  # For the CMAKE_INSTALL_FULL_ forms.

# Writes straight to the destination, so that `sudo` leaves none of these in the build folder.
macro(install_text path text)
  message(STATUS "Installing: $ENV{DESTDIR}${path}")
  file(WRITE "$ENV{DESTDIR}${path}" "${${text}}")
  file(CHMOD "$ENV{DESTDIR}${path}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ ${ARGN})
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${path}")
endmacro()

macro(install_template name folder)
  file(READ "${CMAKE_CURRENT_LIST_DIR}/${name}.in" template)
  string(CONFIGURE "${template}" filled @ONLY)
  install_text("${folder}/${name}" filled ${ARGN})
endmacro()

macro(install_output path)
  execute_process(COMMAND "${heddle}" ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  install_text("${path}" output)
endmacro()

foreach(daemon resourcemanager nodemanager)
  install_template(heddle-${daemon}.service "${CMAKE_INSTALL_PREFIX}/lib/systemd/system")
endforeach()
install_template(setup "${CMAKE_INSTALL_FULL_LIBEXECDIR}/heddle"
                 OWNER_EXECUTE GROUP_EXECUTE WORLD_EXECUTE)

set(share "${CMAKE_INSTALL_FULL_DATADIR}")
install_output("${CMAKE_INSTALL_FULL_MANDIR}/man1/heddle.1" manual)
install_output("${share}/bash-completion/completions/heddle" completion bash)
install_output("${share}/zsh/site-functions/_heddle" completion zsh)
install_output("${share}/fish/vendor_completions.d/heddle.fish" completion fish)

# A folder that is there is the site's. Even a file that it lacks may have been removed on purpose.
set(conf "${CMAKE_INSTALL_FULL_SYSCONFDIR}/heddle")
if(EXISTS "$ENV{DESTDIR}${conf}")
  message(STATUS "Keeping: $ENV{DESTDIR}${conf}")
else()
  file(INSTALL "${CMAKE_CURRENT_LIST_DIR}/../conf/" DESTINATION "${conf}")
endif()
