# What the library links. This file is installed, and find_package(Faultline) reads it too.

find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(PkgConfig REQUIRED)

# These names land in the user's project, hence the prefix.
pkg_check_modules(FaultlineChecksum REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(FaultlineCompression REQUIRED IMPORTED_TARGET zlib snappy liblz4 libzstd)
pkg_check_modules(FaultlineXxHash REQUIRED IMPORTED_TARGET libxxhash)
