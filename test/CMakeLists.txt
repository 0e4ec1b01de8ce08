include(${PROJECT_SOURCE_DIR}/cmake/provide.cmake)
csl_provide(Catch2 3.16 catch2=3.16.0 https://github.com/catchorg/Catch2.git v3.16.0)
# The library is built without DLPack's header, so the tests check it against the real one.
csl_provide(dlpack "" dlpack=1.3 https://github.com/dmlc/dlpack.git v1.3)

file(GLOB test_sources CONFIGURE_DEPENDS */*_test.cpp */*_test.cu support/*.cpp)
add_executable(csl_tests ${test_sources})
target_include_directories(csl_tests PRIVATE . .. ../examples)
# From CUDA 13, CCCL has a folder of its own.
target_include_directories(csl_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS}/cccl)
target_compile_definitions(csl_tests PRIVATE CSL_HOST_EXECUTOR=$<BOOL:${CSL_HOST_EXECUTOR}>)
target_link_libraries(csl_tests PRIVATE csl::csl Catch2::Catch2WithMain dlpack::dlpack)
target_precompile_headers(csl_tests PRIVATE
                          $<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_SOURCE_DIR}/support/precompiled.hpp>)
csl_enable_warnings(csl_tests)
add_subdirectory(docs)
add_subdirectory(guest)

# A fixed seed keeps a failure repeatable.
add_test(NAME units COMMAND csl_tests "~[host]~[gpu]~[graph]" --rng-seed 1)
foreach(mode IN ITEMS gpu graph)
  add_test(NAME ${mode} COMMAND csl_tests "[${mode}]" --rng-seed 1)
  set_tests_properties(${mode} PROPERTIES SKIP_REGULAR_EXPRESSION "assertions: +0 " RESOURCE_LOCK gpu)
endforeach()
# The host executor is slow, so its tests are in shards that can run side by side.
foreach(shard RANGE 31)
  add_test(NAME host_${shard} COMMAND csl_tests "[host]" --rng-seed 1 --shard-count 32 --shard-index ${shard})
  set_tests_properties(host_${shard} PROPERTIES SKIP_REGULAR_EXPRESSION "assertions: +0 ")
endforeach()

if(CSL_BUILD_EXAMPLES AND CSL_HOST_EXECUTOR)
  foreach(example IN ITEMS demo from_c fused_functor own_norm own_kernel)
    add_test(NAME ${example} COMMAND csl_${example})
    set_tests_properties(${example} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()

if(TARGET csl_bench)
  file(GLOB case_files ${PROJECT_SOURCE_DIR}/bench/cases/*.txt)
  add_test(NAME bench_plans COMMAND csl_bench --plan --every-op --random 1000 ${case_files})
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/malformed.txt "# Note\r\n\r\na.ok\trelu f32 8\r\na.bad relu f32 8y8\r\n")
  add_test(NAME bench_malformed_line COMMAND csl_bench --plan malformed.txt)
  set_tests_properties(bench_malformed_line PROPERTIES PASS_REGULAR_EXPRESSION "malformed.txt:4: input '8y8'")
endif()
