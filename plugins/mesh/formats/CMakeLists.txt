graze_plugin(formats LIBRARIES PkgConfig::libxml2 PkgConfig::nettle PkgConfig::zlib)
