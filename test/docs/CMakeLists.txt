# Compiles the code in the docs, and runs the program of getting-started.md.
enable_language(C)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set(extract ${PROJECT_SOURCE_DIR}/tools/extract_doc_code.py)
set(languages c cpp cuda)
set(files docs.c docs.cpp docs.cu)
foreach(language file IN ZIP_LISTS languages files)
  add_custom_command(OUTPUT ${file} DEPENDS ${extract} ${pages}
                     COMMAND Python3::Interpreter ${extract} ${language} ${file} ${pages})
endforeach()

add_executable(csl_docs ${files})
target_link_libraries(csl_docs PRIVATE csl::csl dlpack::dlpack)
target_include_directories(csl_docs PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(csl_docs PRIVATE CSL_HOST_EXECUTOR=0 CSL_OMITTED_DTYPES=0)
set_target_properties(csl_docs PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(csl_docs PRIVATE $<$<COMPILE_LANGUAGE:C>:-pedantic-errors>)

if(CSL_HOST_EXECUTOR)
  add_test(NAME getting_started COMMAND csl_docs)
  set_tests_properties(getting_started PROPERTIES PASS_REGULAR_EXPRESSION "^9 23 12 16 0 0 \n$")
endif()
