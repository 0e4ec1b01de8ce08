# Sets `result` to the files of src/kernels that match any of the further arguments.
function(csl_find_kernels result)
  set(files "")
  foreach(pattern IN LISTS ARGN)
    file(GLOB_RECURSE matches CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/kernels/${pattern}.cu)
    if(NOT matches)
      message(FATAL_ERROR "CSL_KERNELS has '${pattern}', but there is no src/kernels/${pattern}.cu")
    endif()
    list(APPEND files ${matches})
  endforeach()
  # Some calls of these ops run as chains or as fills.
  if(files MATCHES "/src/kernels/(rows/|quantize/dequantize)")
    file(GLOB needed ${PROJECT_SOURCE_DIR}/src/kernels/chain/*.cu)
    list(APPEND files ${needed} ${PROJECT_SOURCE_DIR}/src/kernels/movement/fill.cu)
  endif()
  list(REMOVE_DUPLICATES files)
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# Makes the given files of each folder a group for the unity build. nvcc parses a file's headers three
# times, which takes as long as compiling a small family of ops. The files of chain/ and rows/ stay
# apart, since they are the slowest and should run in parallel.
function(csl_group_kernels)
  foreach(file IN LISTS ARGN)
    if(file MATCHES "/src/kernels/(activation|eltwise|logic|movement|quantize|unary|windows)/[^/]+$")
      set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${CMAKE_MATCH_1})
    endif()
  endforeach()
endfunction()
