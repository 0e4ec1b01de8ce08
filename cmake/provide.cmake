# Provides a package for the tests or the benchmark: an installed one, else conda-forge's through micromamba, else its
# source.
function(csl_provide name version conda_package repository tag)
  string(TOLOWER ${name} folder)
  set(prefix ${PROJECT_BINARY_DIR}/_deps/${folder})
  find_package(${name} ${version} QUIET HINTS ${prefix})

  find_program(CSL_MICROMAMBA micromamba)
  if(NOT ${name}_FOUND AND CSL_MICROMAMBA)
    message(STATUS "Getting ${name} from conda-forge")
    execute_process(COMMAND ${CSL_MICROMAMBA} create --yes --quiet --no-deps --channel conda-forge
                            --prefix ${prefix} ${conda_package})
    find_package(${name} ${version} QUIET HINTS ${prefix})
  endif()

  if(NOT ${name}_FOUND)
    include(FetchContent)
    FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON SYSTEM)
    FetchContent_MakeAvailable(${name})
  endif()
endfunction()
