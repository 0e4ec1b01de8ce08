# Sets a target up to compile files of src/. Further arguments are the dtypes to leave out.
function(csl_configure_ops target)
  file(READ ${PROJECT_SOURCE_DIR}/include/csl/values/dtype.hpp header)
  string(REGEX MATCHALL "ROW\\([a-z0-9]+, +\"[a-z0-9]+" dtypes "${header}")
  list(TRANSFORM dtypes REPLACE ".*\"" "")
  set(omitted 0)
  foreach(dtype IN LISTS ARGN)
    list(FIND dtypes ${dtype} position)
    if(position EQUAL -1)
      list(JOIN dtypes ";" names)
      message(FATAL_ERROR "CSL_OMIT_DTYPES has '${dtype}'; it takes a list out of ${names}")
    endif()
    math(EXPR omitted "${omitted} | (1 << ${position})")
  endforeach()
  target_compile_definitions(${target} PRIVATE CSL_OMITTED_DTYPES=${omitted}
                                               CSL_HOST_EXECUTOR=$<BOOL:${CSL_HOST_EXECUTOR}>)
  target_compile_definitions(${target} PRIVATE CSL_KNOWN_CHAINS=$<BOOL:${CSL_KNOWN_CHAINS}>)
  # Fusing one step's product with the next step's sum would round a known chain unlike the same
  # chain on the interpreter, and which of them runs depends on alignment.
  file(GLOB row_chains ${PROJECT_SOURCE_DIR}/src/kernels/chain/*rows.cu)
  if(CMAKE_CUDA_COMPILER_ID STREQUAL NVIDIA)
    # The second option makes the interpreter's switch a jump table, not a binary search.
    set_source_files_properties(${row_chains} PROPERTIES COMPILE_OPTIONS
                                "-fmad=false;--jump-table-density=80")
  else()
    set_source_files_properties(${row_chains} PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
  endif()
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
                                             CXX_VISIBILITY_PRESET hidden
                                             CUDA_VISIBILITY_PRESET hidden)
  # The driver unpacks a file's kernels when the first of them is launched.
  if(CMAKE_CUDA_COMPILER_ID STREQUAL NVIDIA)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>)
    if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
      target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--compress-mode=size>)
    endif()
  endif()
  csl_enable_warnings(${target})
endfunction()
