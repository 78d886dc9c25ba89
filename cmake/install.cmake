include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/nearfit)
install(TARGETS nearfit_shared nearfit_static EXPORT nearfit-targets)
install(FILES include/nearfit.h TYPE INCLUDE)
install(EXPORT nearfit-targets NAMESPACE nearfit:: DESTINATION ${package_dir})

write_basic_package_version_file(nearfit-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/nearfit-config.cmake ${PROJECT_BINARY_DIR}/nearfit-config-version.cmake
        DESTINATION ${package_dir})

# Relative to the file itself, so that `cmake --install --prefix` gives a working one.
file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/nearfit.pc.in nearfit.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/nearfit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The nearfit authors")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES ON)
include(CPack)
