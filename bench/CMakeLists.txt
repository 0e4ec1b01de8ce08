include(${PROJECT_SOURCE_DIR}/cmake/provide.cmake)
csl_provide(nlohmann_json 3.12 nlohmann_json=3.12 https://github.com/nlohmann/json.git v3.12.0)

file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.cpp harness/*.cu)
add_executable(csl_bench ${harness_sources})
target_link_libraries(csl_bench PRIVATE nlohmann_json::nlohmann_json)
add_executable(csl_accuracy accuracy/accuracy_main.cpp accuracy/accuracy.cu)
add_library(csl_floor MODULE harness/floor.cu)

foreach(program IN ITEMS csl_bench csl_accuracy csl_floor)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${program} PRIVATE csl::csl)
  csl_enable_warnings(${program})
endforeach()
