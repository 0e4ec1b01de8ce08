add_executable(csl_bench main.cpp case.cpp random_cases.cpp report.cpp workload.cpp
                         fused.cu measure.cu peers.cu reference.cu)
target_link_libraries(csl_bench PRIVATE csl::csl)
csl_enable_warnings(csl_bench)
