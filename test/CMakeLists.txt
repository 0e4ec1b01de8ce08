include(${PROJECT_SOURCE_DIR}/cmake/catch2.cmake)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp *_test.cu support/*.cpp)
add_executable(csl_tests ${test_sources})
target_include_directories(csl_tests PRIVATE .)
target_compile_definitions(csl_tests PRIVATE CSL_HOST_EXECUTOR=$<BOOL:${CSL_HOST_EXECUTOR}>)
target_link_libraries(csl_tests PRIVATE csl::csl Catch2::Catch2WithMain)
csl_enable_warnings(csl_tests)

# A fixed seed keeps a failure repeatable. Catch2 exits with 4 when every test was skipped.
foreach(mode IN ITEMS host gpu graph)
  add_test(NAME ${mode} COMMAND csl_tests "[${mode}]" --rng-seed 1)
  set_tests_properties(${mode} PROPERTIES SKIP_REGULAR_EXPRESSION "assertions: - none -")
endforeach()
add_test(NAME units COMMAND csl_tests "~[host]~[gpu]~[graph]" --rng-seed 1)
