# Private to each target, so that nothing reaches csl's users.
function(csl_enable_warnings target)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra;-Wno-deprecated-gpu-targets>")
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${CSL_WARNINGS_AS_ERRORS})
endfunction()
