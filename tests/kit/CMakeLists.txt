# planted.c, once for each fault.
foreach(fault SOUND OPEN_INTERVALS HUGE_BOX STALE_COUNT CELL_OVERFLOW CRASH HANG BAD_ID REPEATS
        FAILS NEWER_VERSION NO_ENTRY UNRESOLVED FAST_MATH)
  add_library(planted_${fault} MODULE planted.c)
  target_include_directories(planted_${fault} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(planted_${fault} PRIVATE FAULT=${fault})
  target_link_libraries(planted_${fault} PRIVATE m)
  set_target_properties(planted_${fault} PROPERTIES
    OUTPUT_NAME ${fault} PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(test_kit_verify planted_${fault})
  add_dependencies(test_kit_loading planted_${fault})
endforeach()
target_compile_definitions(planted_REPEATS PRIVATE TRAITS=GRAZE_BROAD_EXACT)
target_compile_definitions(planted_NEWER_VERSION PRIVATE VERSIONS_AHEAD=1)
target_compile_definitions(planted_NO_ENTRY PRIVATE graze_plugin_entry=some_other_name)
target_compile_definitions(planted_UNRESOLVED PRIVATE CALL_MISSING_FUNCTION)
target_link_options(planted_FAST_MATH PRIVATE -ffast-math)
