add_executable(csl_demo demo.cpp)
target_link_libraries(csl_demo PRIVATE csl::csl)
csl_enable_warnings(csl_demo)
