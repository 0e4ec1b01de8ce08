# Provides Catch2 3: an installed one, else conda-forge's through micromamba, else its source.
set(csl_catch2_prefix ${PROJECT_BINARY_DIR}/_deps/catch2)
find_package(Catch2 3.3 QUIET HINTS ${csl_catch2_prefix})

find_program(CSL_MICROMAMBA micromamba)
if(NOT Catch2_FOUND AND CSL_MICROMAMBA)
  # Later builds on conda-forge need a newer libstdc++ than g++ 12 has.
  message(STATUS "Getting Catch2 from conda-forge")
  execute_process(COMMAND ${CSL_MICROMAMBA} create --yes --quiet --no-deps --channel conda-forge
                          --prefix ${csl_catch2_prefix} catch2=3.4.0)
  find_package(Catch2 3.3 QUIET HINTS ${csl_catch2_prefix})
endif()

if(NOT Catch2_FOUND)
  include(FetchContent)
  FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git
                              GIT_TAG v3.4.0 GIT_SHALLOW ON SYSTEM)
  FetchContent_MakeAvailable(Catch2)
endif()
