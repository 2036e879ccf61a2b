graze_optional_plugin(bullet Bullet BulletCollisionDetection)
if(NOT graze_has_BULLET)
  return()
endif()
enable_language(CXX)
# One of the project's warnings is for C alone.
get_directory_property(options COMPILE_OPTIONS)
list(REMOVE_ITEM options -Werror=implicit-function-declaration)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")
graze_plugin(bullet PUBLIC_ONLY SOURCES bridge.cpp
  LIBRARIES graze_broad_common BulletCollision LinearMath)
set_target_properties(graze_plugin_bullet PROPERTIES CXX_VISIBILITY_PRESET hidden CXX_STANDARD 11)
target_include_directories(graze_plugin_bullet SYSTEM PRIVATE ${bullet_INCLUDE_DIRS})
target_link_directories(graze_plugin_bullet PRIVATE ${bullet_LIBRARY_DIRS})
