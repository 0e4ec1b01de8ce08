# Built as a host program might build them. All land beside csl_tests.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)

target_compile_definitions(csl_tests PRIVATE CSL_OLDEST_ARCHITECTURE=${csl_oldest_architecture})
target_link_libraries(csl_tests PRIVATE ${CMAKE_DL_LIBS})
set(refusals HALF_OPERATORS HALF_CONVERSIONS HALF2_OPERATORS
             BFLOAT16_OPERATORS BFLOAT16_CONVERSIONS BFLOAT162_OPERATORS)
list(TRANSFORM refusals REPLACE ".+" "__CUDA_NO_\\0__")
set_source_files_properties(flags_test.cu TARGET_DIRECTORY csl_tests PROPERTIES
                            COMPILE_DEFINITIONS "${refusals}"
                            COMPILE_OPTIONS "--use_fast_math;--default-stream=per-thread")

# A plugin's own relu and capabilities take the place of the library's. plugin.cu keeps the default
# visibility, as a user's file would.
function(csl_add_plugin name architectures)
  add_library(${name} MODULE plugin.cu)
  target_link_libraries(${name} PRIVATE csl::csl)
  csl_enable_warnings(${name})
  add_dependencies(csl_tests ${name})
  if(architectures)
    set(kernels ${PROJECT_SOURCE_DIR}/src/kernels)
    add_library(${name}_ops OBJECT ${kernels}/activation/relu.cu ${kernels}/capabilities.cu)
    csl_configure_ops(${name}_ops f16 bf16 f64 i8 u8 i32 i64)
    target_link_libraries(${name}_ops PRIVATE csl::headers)
    target_link_libraries(${name} PRIVATE ${name}_ops)
    set_target_properties(${name} ${name}_ops PROPERTIES CUDA_ARCHITECTURES ${architectures})
  endif()
endfunction()

csl_add_plugin(csl_usual "")
csl_add_plugin(csl_oldest_ptx ${csl_oldest_architecture}-virtual)
csl_add_plugin(csl_oldest_cubin ${csl_oldest_architecture}-real)

foreach(program IN ITEMS exit no_memory_pools)
  add_executable(csl_${program} ${program}.cpp)
  target_link_libraries(csl_${program} PRIVATE csl::csl)
  csl_enable_warnings(csl_${program})
  add_test(NAME ${program} COMMAND csl_${program})
  set_tests_properties(${program} PROPERTIES SKIP_RETURN_CODE 77 FAIL_REGULAR_EXPRESSION ".")
endforeach()
target_link_options(csl_no_memory_pools PRIVATE
                    LINKER:--wrap=cudaDeviceGetAttribute,--wrap=cudaMallocAsync)

add_test(NAME hidden_gpu COMMAND csl_tests "[no_gpu]")
set_tests_properties(hidden_gpu PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=)
