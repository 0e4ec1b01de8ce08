include(CMakePackageConfigHelpers)

set(csl_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/csl)
write_basic_package_version_file(csl-config-version.cmake COMPATIBILITY SameMajorVersion)

install(TARGETS csl csl_headers EXPORT csl-targets)
if(CSL_BUILD_SHARED)
  install(TARGETS csl_shared EXPORT csl-targets)
endif()
install(DIRECTORY include/csl TYPE INCLUDE)
install(EXPORT csl-targets NAMESPACE csl:: DESTINATION ${csl_package_dir})
install(FILES cmake/csl-config.cmake ${PROJECT_BINARY_DIR}/csl-config-version.cmake
        DESTINATION ${csl_package_dir})
install(FILES LICENSE TYPE DOC)

# Paths from the file's own folder keep the package relocatable.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE csl_pc_to_headers)
list(GET CUDAToolkit_INCLUDE_DIRS 0 csl_cuda_include_dir)
cmake_path(GET CUDA_cudart_static_LIBRARY PARENT_PATH csl_cuda_library_dir)
configure_file(cmake/csl.pc.in csl.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/csl.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME
      csl-${PROJECT_VERSION}-cuda${CUDAToolkit_VERSION_MAJOR}-${CMAKE_SYSTEM_PROCESSOR})
  include(CPack)
endif()
