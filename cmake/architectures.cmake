# Unless the user chose, build for this machine's GPU. With none, build what runs on every GPU that
# the toolkit knows: Hopper's own code, and the oldest PTX, which the driver compiles for the rest.
if(CUDAToolkit_VERSION VERSION_LESS 13)
  set(csl_oldest_architecture 50)
else()
  set(csl_oldest_architecture 75)
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND ${CUDAToolkit_BIN_DIR}/__nvcc_device_query
                  RESULT_VARIABLE csl_query_status OUTPUT_QUIET ERROR_QUIET)
  if(csl_query_status EQUAL 0)
    set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "CUDA architectures")
  else()
    set(CMAKE_CUDA_ARCHITECTURES ${csl_oldest_architecture}-virtual 90 CACHE STRING "CUDA architectures")
  endif()
endif()

# The toolkit may have been found where its nvcc is not on the PATH.
if(NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
