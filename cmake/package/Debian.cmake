# Run by cpack on the staged files: adds what Debian's policy asks for, and finds the dependencies.
set(usr ${CPACK_TEMPORARY_DIRECTORY}/usr)

string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${usr}/share/doc/graze/changelog
  "graze (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n  * Built from the sources.\n\n"
  " -- ${CPACK_PACKAGE_CONTACT}  ${now}\n")
execute_process(COMMAND gzip -9n ${usr}/share/doc/graze/changelog ${usr}/share/man/man1/graze.1
  COMMAND_ERROR_IS_FATAL ANY)

# CPack's own search would make what only the optional parts link a dependency too.
file(GLOB optional ${usr}/lib/graze/graze-batch-mpi ${usr}/lib/graze/plugins/bullet.so)
file(GLOB required ${usr}/bin/* ${usr}/lib/*.so ${usr}/lib/graze/*.so ${usr}/lib/graze/plugins/*.so)
list(REMOVE_ITEM required "" ${optional})
set(scratch ${CPACK_TOPLEVEL_DIRECTORY}/shlibdeps)
file(WRITE ${scratch}/debian/control "")
file(MAKE_DIRECTORY ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN) # Marks our own libraries as such.
execute_process(
  COMMAND dpkg-shlibdeps -O --warnings=0 --ignore-missing-info -dDepends ${required}
          -dRecommends ${optional}
  WORKING_DIRECTORY ${scratch} OUTPUT_VARIABLE found COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN)
string(REGEX MATCH "shlibs:Depends=([^\n]+)" line "${found}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${CMAKE_MATCH_1}")
if(found MATCHES "shlibs:Recommends=([^\n]+)")
  string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", ${CMAKE_MATCH_1}")
endif()
