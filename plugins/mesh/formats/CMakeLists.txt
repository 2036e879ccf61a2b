pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
graze_plugin(formats LIBRARIES PkgConfig::libxml2 PkgConfig::zlib)
