# The nearfit command.
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

find_package(Iconv REQUIRED)
find_package(ZLIB REQUIRED)
find_package(FastFloat REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0)
# Debian's ReadStat has no file for pkg-config.
find_path(READSTAT_INCLUDE_DIR readstat.h REQUIRED)
find_library(READSTAT_LIBRARY readstat REQUIRED)

add_library(reader_dependencies INTERFACE)
target_include_directories(reader_dependencies SYSTEM INTERFACE ${READSTAT_INCLUDE_DIR})
target_link_libraries(reader_dependencies INTERFACE FastFloat::fast_float ZLIB::ZLIB PkgConfig::glib
                                                    Iconv::Iconv ${READSTAT_LIBRARY} Threads::Threads m)

add_subdirectory(plot)

file(GLOB reader_sources CONFIGURE_DEPENDS support/*.c support/*.cpp read/*.c)
add_library(nearfit_reader STATIC ${reader_sources})
target_include_directories(nearfit_reader PUBLIC .)
target_link_libraries(nearfit_reader PUBLIC nearfit_static PkgConfig::glib PRIVATE reader_dependencies)

file(GLOB command_sources CONFIGURE_DEPENDS *.c write/*.c)
add_executable(nearfit ${command_sources})
target_link_libraries(nearfit PRIVATE nearfit_reader nearfit_plot PkgConfig::jansson m)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # Loading the C++ library for one function would double the time of a small fit.
  target_link_options(nearfit PRIVATE -static-libstdc++ -static-libgcc)
endif()

install(TARGETS nearfit)
install(FILES nearfit.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES nearfit.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME nearfit)

if(NEARFIT_TESTS AND CMAKE_C_COMPILER_ID STREQUAL Clang)
  add_subdirectory(../tests/fuzz fuzz)
endif()
