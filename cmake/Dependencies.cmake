# The libraries that the program needs. The tests find their own.

find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(PkgConfig REQUIRED)

pkg_check_modules(Checksum REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(Compression REQUIRED IMPORTED_TARGET zlib snappy liblz4 libzstd)
pkg_check_modules(XxHash REQUIRED IMPORTED_TARGET libxxhash)
