find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(test_support PUBLIC PROJECT_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC nearfit_static PkgConfig::cmocka Threads::Threads m)

# Each test_<name>.c is one program.
file(GLOB programs CONFIGURE_DEPENDS test_*.c)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

target_link_options(test_running PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=free)
