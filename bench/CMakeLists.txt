add_executable(csl_bench main.cpp case.cpp describe.cpp every_op.cpp measure.cpp random_cases.cpp report.cpp
                         workload.cpp elementwise_workloads.cpp movement_workloads.cpp
                         row_workloads.cpp window_workloads.cpp
                         floor.cu fused.cu indexing_workloads.cu peers.cu reference.cu)
add_executable(csl_accuracy accuracy_main.cpp accuracy.cu)
add_library(csl_floor MODULE floor.cu)

foreach(program IN ITEMS csl_bench csl_accuracy csl_floor)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${program} PRIVATE csl::csl)
  csl_enable_warnings(${program})
endforeach()
