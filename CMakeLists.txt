cmake_minimum_required(VERSION 3.21)

file(STRINGS include/nearfit.h version_line REGEX "define NF_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(nearfit VERSION ${version} DESCRIPTION "Exact local polynomial regression in linear time"
        LANGUAGES C)

if(MSVC OR CMAKE_C_SIMULATE_ID STREQUAL MSVC)
  message(FATAL_ERROR "nearfit needs GNU C's vectors and POSIX threads, which Visual Studio lacks. "
                      "Put the gcc of MinGW-w64 on PATH, and set CC=gcc and CMAKE_GENERATOR=Ninja.")
endif()

option(NEARFIT_CLI "Build the nearfit command, which needs a Unix" ${UNIX})
option(NEARFIT_TESTS "Build the tests and benchmarks" OFF)
option(NEARFIT_PYTHON "Build the Python extension into python/nearfit" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Wshadow -Wvla)

if(WIN32)
  # MinGW's runtime and threads are DLLs that Windows does not have.
  add_link_options(-static)
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)

file(GLOB core_sources CONFIGURE_DEPENDS src/*/*.c)

# One set of objects serves both libraries.
add_library(nearfit_static STATIC $<TARGET_OBJECTS:nearfit_objects>)
add_library(nearfit_objects OBJECT ${core_sources})
target_include_directories(nearfit_objects PRIVATE include src)
target_compile_definitions(nearfit_objects PRIVATE NF_BUILD_SHARED)
target_compile_options(nearfit_objects PRIVATE -ffp-contract=fast -fno-math-errno)
add_library(nearfit_shared SHARED $<TARGET_OBJECTS:nearfit_objects>)

foreach(library nearfit_static nearfit_shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME nearfit)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE Threads::Threads m)
endforeach()
set_target_properties(nearfit_shared PROPERTIES EXPORT_NAME nearfit VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

if(SKBUILD)
  set_target_properties(nearfit_shared PROPERTIES EXCLUDE_FROM_ALL ON)
  add_subdirectory(python)
  return()
endif()

include(cmake/install.cmake)
if(NEARFIT_TESTS)
  enable_testing()
  add_subdirectory(tests/c)
endif()
if(NEARFIT_TESTS AND UNIX)
  add_subdirectory(bench/c)
endif()
if(NEARFIT_CLI)
  add_subdirectory(cli)
endif()
if(NEARFIT_PYTHON)
  add_subdirectory(python)
endif()
