# A project that uses an installed csl. Only with USE_HEADERS does it know the CUDA language.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(csl 0.1 REQUIRED)

if(USE_HEADERS)
  enable_language(CUDA)
  add_executable(consumer with_headers.cu)
  target_link_libraries(consumer PRIVATE csl::headers)
else()
  add_library(engine SHARED engine.cpp)  # Shared, to show that libcsl.a is position-independent.
  target_link_libraries(engine PRIVATE csl::csl)
  add_executable(consumer with_library.cpp)
  target_link_libraries(consumer PRIVATE engine)
endif()
