# Someone else's project, which .ci/packages builds from a copy, beside copies of csl's examples.
# WAY says how it gets csl. It knows only LANGUAGES, and links MAIN to LIBRARY.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES ${LANGUAGES})

if(WAY STREQUAL package)
  find_package(csl 0.2 REQUIRED)
elseif(WAY STREQUAL fetch)
  include(FetchContent)
  FetchContent_Declare(csl GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(csl)
else()
  add_subdirectory(${CSL_SOURCE} _deps/csl-build)
endif()

add_executable(consumer ${MAIN})
target_link_libraries(consumer PRIVATE ${LIBRARY})
set_target_properties(consumer PROPERTIES EXPORT_COMPILE_COMMANDS ON)

if(TARGET csl_tests OR TARGET csl_bench OR TARGET csl_demo OR CMAKE_BUILD_TYPE)
  message(FATAL_ERROR "csl forced its tests, benchmark, examples or build type on this project")
endif()
