# Finding libraries and optional features, and the summary that ends the configuration.

function(summarize subject text)
  string(SUBSTRING "${subject}                " 0 16 column)
  set_property(GLOBAL APPEND_STRING PROPERTY HEADRACE_SUMMARY "\n   ${column}${text}")
endfunction()

# Declares the option HEADRACE_<name>.
function(optional_feature name description)
  set(HEADRACE_${name} AUTO CACHE STRING "${description}: ON, OFF, or AUTO for where it can be built")
  set_property(CACHE HEADRACE_${name} PROPERTY STRINGS AUTO ON OFF)
endfunction()

# Records that an optional feature is left out, which is an error if it was asked for.
function(leave_out name remedy)
  if(NOT HEADRACE_${name})
    summarize(${name} "no: HEADRACE_${name} is off")
  elseif(HEADRACE_${name} STREQUAL AUTO)
    summarize(${name} "no: ${remedy}")
  else()
    message(FATAL_ERROR "HEADRACE_${name} is on, but cannot be built: ${remedy}")
  endif()
endfunction()

# Builds the library with another one, which few systems give a CMake configuration for. The cache
# variables <name>_INCLUDE_DIR and <name>_LIBRARY override the search.
#
#   require_library(<name> <Debian's package> HEADER <file> [FOLDER <subfolder>] [LIBRARY <name>])
function(require_library name package)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "HEADER;FOLDER;LIBRARY" "")
  find_path(${name}_INCLUDE_DIR ${arg_HEADER} PATH_SUFFIXES ${arg_FOLDER})
  set(found "${${name}_INCLUDE_DIR}/${arg_HEADER}")
  if(arg_LIBRARY)
    find_library(${name}_LIBRARY ${arg_LIBRARY})
    set(found ${${name}_LIBRARY})
  endif()
  if(NOT (${name}_INCLUDE_DIR AND found))
    message(SEND_ERROR "${name} was not found: install it (${package} in Debian), or add its "
                       "prefix to CMAKE_PREFIX_PATH")
    return()
  endif()
  target_include_directories(headrace_objects SYSTEM PRIVATE ${${name}_INCLUDE_DIR})
  target_link_libraries(headrace_objects PUBLIC ${${name}_LIBRARY})
  summarize(${name} ${found})
endfunction()

function(print_summary)
  get_property(summary GLOBAL PROPERTY HEADRACE_SUMMARY)
  message(STATUS "Headrace ${PROJECT_VERSION} for ${CMAKE_SYSTEM_PROCESSOR}${summary}")
endfunction()
