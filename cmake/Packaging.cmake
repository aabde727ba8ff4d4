# What `cmake --install` installs, and the Debian package that `cpack` makes of it.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
set(share "${CMAKE_INSTALL_DATADIR}")
install(TARGETS faultline)
install(FILES tools/share/scenario.schema.json DESTINATION "${share}/faultline")
install(FILES tools/share/bash.sh DESTINATION "${share}/bash-completion/completions"
        RENAME faultline)
install(FILES tools/share/fish.fish DESTINATION "${share}/fish/vendor_completions.d"
        RENAME faultline.fish)
# Debian's zsh looks for the first under /usr, and for the second under /usr/local.
foreach(folder IN ITEMS vendor-completions site-functions)
  install(FILES tools/share/zsh.zsh DESTINATION "${share}/zsh/${folder}" RENAME _faultline)
endforeach()
install(FILES README.md DESTINATION "${share}/doc/faultline")
install(DIRECTORY docs examples DESTINATION "${share}/doc/faultline"
        REGEX "/(__pycache__|[.]pytest_cache|faultline-repros|build|target)$" EXCLUDE)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(config "${CMAKE_INSTALL_LIBDIR}/cmake/Faultline")
install(TARGETS Faultline EXPORT FaultlineTargets
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/faultline TYPE INCLUDE)
install(EXPORT FaultlineTargets NAMESPACE Faultline:: DESTINATION "${config}")
write_basic_package_version_file(FaultlineConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/FaultlineConfig.cmake cmake/LinkedLibraries.cmake
              "${PROJECT_BINARY_DIR}/FaultlineConfigVersion.cmake"
        DESTINATION "${config}")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Faultline maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs Kafka brokers, ZooKeeper and clients through failures on a simulated
clock, network and disk, and replays each run from its seed. This package has
the faultline command and the C++ library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The command runs without these. A program that links the library needs them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "pkg-config, libfmt-dev, libspdlog-dev, librapidcheck-dev, libisal-dev, libxxhash-dev, \
zlib1g-dev, libsnappy-dev, liblz4-dev, libzstd-dev")
include(CPack)
