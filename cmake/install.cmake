include(CMakePackageConfigHelpers)

set(csl_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/csl)
write_basic_package_version_file(csl-config-version.cmake COMPATIBILITY SameMajorVersion)

install(TARGETS csl csl_headers EXPORT csl-targets)
install(DIRECTORY include/csl TYPE INCLUDE)
install(EXPORT csl-targets NAMESPACE csl:: DESTINATION ${csl_package_dir})
install(FILES cmake/csl-config.cmake ${PROJECT_BINARY_DIR}/csl-config-version.cmake
        DESTINATION ${csl_package_dir})
install(FILES LICENSE TYPE DOC)
