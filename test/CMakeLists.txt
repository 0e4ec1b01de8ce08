option(CSL_TEST_INSTALL "Test an installed csl from another project" ${CSL_HOST_EXECUTOR})

include(${PROJECT_SOURCE_DIR}/cmake/catch2.cmake)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp *_test.cu support/*.cpp)
add_executable(csl_tests ${test_sources})
target_include_directories(csl_tests PRIVATE . .. ../examples ../src/kernels)
# From CUDA 13, CCCL has a folder of its own.
target_include_directories(csl_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS}/cccl)
target_compile_definitions(csl_tests PRIVATE CSL_HOST_EXECUTOR=$<BOOL:${CSL_HOST_EXECUTOR}>)
target_link_libraries(csl_tests PRIVATE csl::csl Catch2::Catch2WithMain)
csl_enable_warnings(csl_tests)
add_subdirectory(guest)

# A fixed seed keeps a failure repeatable.
add_test(NAME units COMMAND csl_tests "~[host]~[gpu]~[graph]" --rng-seed 1)
foreach(mode IN ITEMS host gpu graph)
  add_test(NAME ${mode} COMMAND csl_tests "[${mode}]" --rng-seed 1)
  set_tests_properties(${mode} PROPERTIES SKIP_REGULAR_EXPRESSION "assertions: +0 ")
endforeach()

if(TARGET csl_demo AND CSL_HOST_EXECUTOR)
  add_test(NAME demo COMMAND csl_demo)
endif()

if(TARGET csl_bench)
  file(GLOB case_files ${PROJECT_SOURCE_DIR}/bench/[a-z]*.txt)
  add_test(NAME bench_plans COMMAND csl_bench --plan --every-op --random 1000 ${case_files})
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/malformed.txt "# Note\r\n\r\na.ok\trelu f32 8\r\na.bad relu f32 8y8\r\n")
  add_test(NAME bench_malformed_line COMMAND csl_bench --plan malformed.txt)
  set_tests_properties(bench_malformed_line PROPERTIES PASS_REGULAR_EXPRESSION "malformed.txt:4: input '8y8'")
endif()

if(CSL_TEST_INSTALL)
  set(prefix ${CMAKE_CURRENT_BINARY_DIR}/installed)
  add_test(NAME install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
  set_tests_properties(install PROPERTIES FIXTURES_SETUP installed)
  foreach(way IN ITEMS library headers)
    string(COMPARE EQUAL ${way} headers use_headers)
    add_test(NAME installed_${way}
             COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer consumer-${way}
                     --build-generator ${CMAKE_GENERATOR}
                     --build-options -DCMAKE_PREFIX_PATH=${prefix} -DUSE_HEADERS=${use_headers}
                                     -DCUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/..
                                     -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER}
                     --test-command consumer)
    set_tests_properties(installed_${way} PROPERTIES FIXTURES_REQUIRED installed)
  endforeach()
endif()
