# Each test_*.c is a cmocka program, and each test_*.py a script that gets the build folder.
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
# The package needs NumPy, which the first Python on the path may lack while Debian's has it.
foreach(python IN ITEMS ${Python3_EXECUTABLE} /usr/bin/python3 ${Python3_EXECUTABLE})
  set(test_python ${python})
  execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE lacks_numpy ERROR_QUIET)
  if(NOT lacks_numpy)
    break()
  endif()
endforeach()

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(test_support PUBLIC graze graze_core PkgConfig::cmocka PkgConfig::jansson)

file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c test_*.py)
foreach(file IN LISTS tests)
  string(REGEX REPLACE "/test_(.*)\\.(c|py)$" "_\\1" name ${file})
  if(file MATCHES "\\.py$")
    add_test(NAME ${name}
      COMMAND ${test_python} -B ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR})
    set_tests_properties(${name} PROPERTIES
      LABELS script SKIP_RETURN_CODE 77 ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support)
  else()
    add_executable(test_${name} ${file})
    set_target_properties(test_${name} PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(test_${name} PRIVATE test_support)
    add_dependencies(test_${name} graze_cli)
    add_test(NAME ${name} COMMAND test_${name})
  endif()
endforeach()

# A folder's own CMakeLists.txt builds its fixtures, such as faulty plugins.
file(GLOB fixtures CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(file IN LISTS fixtures)
  get_filename_component(folder ${file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
