# A script that writes the man page: graze.1.in, with each command as its --help describes it.
# It takes the variables `program`, `version` and `output`.
function(help_of result)
  execute_process(COMMAND ${program} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

help_of(overview)
string(REGEX MATCHALL "\n  [a-z]+" names "${overview}")
list(TRANSFORM names STRIP)

set(commands "")
foreach(name IN LISTS names)
  help_of(text ${name})
  string(REPLACE "\\" "\\e" text "${text}")
  string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" text "${text}")
  string(REGEX REPLACE "^usage: ([^\n]*)\n\n" ".SS \\1\n" text "${text}")
  string(REGEX REPLACE "\n+  (--[a-z-]+) ([^ ]*) +" "\n.TP\n\\\\fB\\1\\\\fR \\\\fI\\2\\\\fR\n"
    text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(APPEND commands "${text}")
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/graze.1.in ${output} @ONLY)
