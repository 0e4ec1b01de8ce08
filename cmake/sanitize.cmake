# Compiles the sources that match CSL_SANITIZE with AddressSanitizer, UBSan and assertions. Other
# files keep their objects, so a folder that has been built needs only these compiled again.
list(TRANSFORM CSL_SANITIZE PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
set(sanitizers -fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
set(options ${sanitizers} -O1)
list(TRANSFORM options PREPEND $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=>)
set_property(SOURCE ${files} DIRECTORY . test APPEND PROPERTY COMPILE_OPTIONS ${options} -UNDEBUG)
set_property(SOURCE ${files} DIRECTORY test PROPERTY SKIP_PRECOMPILE_HEADERS ON)
target_link_options(csl PUBLIC $<HOST_LINK:${sanitizers}>)
