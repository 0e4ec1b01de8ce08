cmake_minimum_required(VERSION 3.25)
project(csl VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "CUDA kernels for the memory-bound half of an inference engine")

option(CSL_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CSL_BUILD_BENCH "Build csl_bench" ${PROJECT_IS_TOP_LEVEL})
option(CSL_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(CSL_HOST_EXECUTOR "Compile the ops for csl::host too" ON)
set(CSL_OMIT_DTYPES "" CACHE STRING "Dtypes to compile no maths for, such as f64;i64")
option(CSL_WARNINGS_AS_ERRORS "Treat warnings in csl's own code as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(CUDAToolkit 12 REQUIRED)
include(cmake/architectures.cmake)
enable_language(CUDA)
# This level is for the host code of .cu files, above all the host executor, which builds much
# faster at it. Kernels are fully optimised at any level, and the planner is in a .cpp file.
string(REPLACE "-O3" "-O1" CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")
include(cmake/ops.cmake)
include(cmake/warnings.cmake)
include(GNUInstallDirs)

add_library(csl_headers INTERFACE)
add_library(csl::headers ALIAS csl_headers)
set_target_properties(csl_headers PROPERTIES EXPORT_NAME headers)
target_include_directories(csl_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(csl_headers INTERFACE cxx_std_17)
target_compile_options(csl_headers INTERFACE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda>)
target_link_libraries(csl_headers INTERFACE CUDA::cudart_static)

file(GLOB_RECURSE csl_sources CONFIGURE_DEPENDS src/kernels/*.cu src/kernels/*.cpp)
add_library(csl STATIC ${csl_sources})
add_library(csl::csl ALIAS csl)
csl_configure_ops(csl ${CSL_OMIT_DTYPES})
target_link_libraries(csl PUBLIC csl::headers)

include(cmake/install.cmake)

if(CSL_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(CSL_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(CSL_BUILD_TESTS AND CSL_OMIT_DTYPES)
  message(STATUS "Leaving out the tests, which need the dtypes in CSL_OMIT_DTYPES")
elseif(CSL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
