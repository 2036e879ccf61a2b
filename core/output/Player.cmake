# Builds the HTML player into graze_core: page.html, with its style and scripts inlined.

function(graze_embed_player target)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/player)
  set(script_files recording.js paint.js shapes.js overlays.js view.js plots.js legends.js main.js)
  list(TRANSFORM script_files PREPEND ${folder}/)
  if(graze_has_PLAYER)
    list(PREPEND script_files ${GRAZE_THREE_DIR}/three.min.js ${GRAZE_ORBIT_CONTROLS})
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
    ${script_files} ${folder}/page.html ${folder}/style.css)

  set(scripts "")
  foreach(file IN LISTS script_files)
    file(READ ${file} script)
    string(APPEND scripts "<script>\n${script}\n</script>\n")
  endforeach()
  file(READ ${folder}/style.css style)
  file(READ ${folder}/page.html page)
  string(CONFIGURE "${page}" start @ONLY)

  set(page_start ${CMAKE_CURRENT_BINARY_DIR}/player_start.html)
  set(page_end ${CMAKE_CURRENT_BINARY_DIR}/player_end.html)
  file(CONFIGURE OUTPUT ${page_start} CONTENT "@start@" @ONLY)
  file(CONFIGURE OUTPUT ${page_end} CONTENT "@scripts@</body>\n</html>\n" @ONLY)
  # A compiler cache does not see the files that the assembler includes, so their hash is added.
  string(SHA1 page_hash "${start}${scripts}")
  string(COMPARE EQUAL ${graze_has_PLAYER} ON has_player)
  configure_file(${folder}/page.c.in player_page.c @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/player_page.c)
endfunction()

graze_embed_player(graze_core)
