enable_language(C)

function(csl_add_example name library)
  add_executable(csl_${name} ${ARGN})
  target_link_libraries(csl_${name} PRIVATE ${library})
  csl_enable_warnings(csl_${name})
endfunction()

csl_add_example(demo csl::csl demo.cpp)
csl_add_example(from_c csl::csl from_c.c)
csl_add_example(fused_functor csl::headers fused_functor.cu)
csl_add_example(own_norm csl::headers own_norm.cu)
csl_add_example(own_kernel csl::headers own_kernel.cu)

if(TARGET CUDA::cublas)
  csl_add_example(resnet "csl::csl;CUDA::cublas" resnet/main.cpp resnet/engine.cpp)
endif()
