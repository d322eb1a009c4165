# What `cmake --install` lays out. packaging/make-deb packs the same tree.

include(GNUInstallDirs)

set(data ${CMAKE_INSTALL_DATADIR}/heddle)
install(TARGETS heddle)
install(PROGRAMS packaging/cgroup DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/heddle)
install(FILES proto/heddle/api.proto proto/heddle/logs.proto DESTINATION ${data}/proto/heddle)
install(FILES monitoring/alerts.yml monitoring/dashboard.json DESTINATION ${data}/monitoring)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# The rest depends on the prefix, which `cmake --install --prefix` may yet change.
foreach(folder BINDIR DATADIR LIBDIR LIBEXECDIR MANDIR SYSCONFDIR)
  install(CODE "set(CMAKE_INSTALL_${folder} [[${CMAKE_INSTALL_${folder}}]])")
endforeach()
install(CODE "set(heddle [[$<TARGET_FILE:heddle>]])")
install(SCRIPT packaging/generate.cmake)
