# Generates the list of operators from the HR_OPERATOR lines under src/ops.
# Included by the project, it adds the build rule; run as a script, it is that rule.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  set(operator_sources ${sources})
  list(FILTER operator_sources INCLUDE REGEX "/src/ops/")
  set(registry_source ${PROJECT_BINARY_DIR}/generated/operators.c)
  add_custom_command(
    OUTPUT ${registry_source}
    COMMAND ${CMAKE_COMMAND} "-DSOURCES=${operator_sources}" -DOUTPUT=${registry_source}
            -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${operator_sources} ${CMAKE_CURRENT_LIST_FILE}
    VERBATIM)
  return()
endif()

foreach(source IN LISTS SOURCES)
  file(STRINGS ${source} lines REGEX "^HR_OPERATOR\\(")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "\\(([a-z0-9_]+)\\)" _ "${line}")
    string(APPEND declarations "extern HR_OPERATOR(${CMAKE_MATCH_1});\n")
    string(APPEND entries "    &hr_operator_${CMAKE_MATCH_1},\n")
  endforeach()
endforeach()

file(WRITE ${OUTPUT} "#include \"operator/registry.h\"\n\n${declarations}\n"
                     "const hr_operator *const hr_operators[] = {\n${entries}};\n"
                     "const int hr_operator_count = HR_COUNT(hr_operators);\n")
