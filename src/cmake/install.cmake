include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(manuals ${PROJECT_BINARY_DIR}/manuals)
file(MAKE_DIRECTORY ${manuals})
add_custom_command(TARGET profmill POST_BUILD
  COMMAND profmill manual man > ${manuals}/profmill.1
  COMMAND profmill manual bash > ${manuals}/profmill
  COMMAND profmill manual zsh > ${manuals}/_profmill)

install(TARGETS profmill)
install(PROGRAMS ${PROJECT_SOURCE_DIR}/scripts/profmill-slurm TYPE BIN)
install(FILES ${manuals}/profmill.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${manuals}/profmill DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${manuals}/_profmill DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/configs ${PROJECT_SOURCE_DIR}/docs TYPE DOC PATTERN out EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/profmill)
install(TARGETS profmill_library EXPORT profmill-targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/profmill TYPE INCLUDE)
install(EXPORT profmill-targets NAMESPACE profmill:: DESTINATION ${package_folder})
configure_file(cmake/profmill-config.cmake.in profmill-config.cmake @ONLY)
write_basic_package_version_file(profmill-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/profmill-config.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/profmill-config-version.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The profmill maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Only a program that links the library needs these.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libarchive-dev, \
libboost-iostreams${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev, libdeflate-dev, libdw-dev, libelf-dev, \
libfmt-dev, libiberty-dev, libisal-dev, liblzma-dev, libmd-dev, libre2-dev, libtbb-dev, libxxhash-dev, \
libzstd-dev, libzydis-dev, pkg-config, zlib1g-dev")
include(CPack)
