include(CMakeFindDependencyMacro)
find_dependency(CUDAToolkit 12)
include(${CMAKE_CURRENT_LIST_DIR}/csl-targets.cmake)
