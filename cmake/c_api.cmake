# The C API, in libcsl.a and, on request, in a shared library.
file(GLOB csl_c_sources CONFIGURE_DEPENDS src/c/*.cpp)
set_source_files_properties(src/c/csl.cpp PROPERTIES COMPILE_DEFINITIONS CSL_VERSION="${PROJECT_VERSION}")

target_sources(csl PRIVATE ${csl_c_sources})
target_link_libraries(csl INTERFACE "$<$<LINK_LANGUAGE:C>:stdc++;m>")

if(CSL_BUILD_SHARED)
  # It compiles the sources again because libcsl.a hides them, so that shared objects that each hold
  # csl keep to their own. Its name keeps -lcsl from choosing it over libcsl.a.
  add_library(csl_shared SHARED ${csl_c_sources})
  add_library(csl::shared ALIAS csl_shared)
  set_target_properties(csl_shared PROPERTIES EXPORT_NAME shared OUTPUT_NAME csl_c
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  target_include_directories(csl_shared INTERFACE ${csl_include_dirs})
  target_link_libraries(csl_shared PRIVATE csl::csl)
  target_link_options(csl_shared PRIVATE
                      LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/c/exports.map)
  csl_enable_warnings(csl_shared)
endif()
