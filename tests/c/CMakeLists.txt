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

# Some programs read public data sets, which this first writes from the installed packages.
find_program(PYTHON_OF_HOST python3 NO_CMAKE_FIND_ROOT_PATH)
if(PYTHON_OF_HOST)
  # By its name, so that the tests' PATH decides, and with it any virtual environment.
  add_test(NAME real_data COMMAND python3 ${PROJECT_SOURCE_DIR}/tests/python/real_data.py)
  set_tests_properties(real_data PROPERTIES FIXTURES_SETUP real_data)
  set_tests_properties(test_bandwidth test_cases test_intervals test_loess test_rd
                       PROPERTIES FIXTURES_REQUIRED real_data)
endif()
