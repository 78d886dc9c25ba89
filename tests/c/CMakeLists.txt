find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(test_support PUBLIC PROJECT_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC nearfit_static PkgConfig::cmocka Threads::Threads m)
if(WIN32)
  # cmocka's header has its formats checked as those of Microsoft's old printf, which lacks %zu.
  target_compile_options(test_support PUBLIC -Wno-format)
endif()

# Each test_<name>.c is one program.
file(GLOB programs CONFIGURE_DEPENDS test_*.c)
if(APPLE)
  list(FILTER programs EXCLUDE REGEX test_running) # it needs objcopy
endif()
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# Some programs read public data sets, which this first writes from the installed packages.
find_program(PYTHON_OF_HOST python3 NO_CMAKE_FIND_ROOT_PATH)
if(PYTHON_OF_HOST)
  # By its name, so that the tests' PATH decides, and with it any virtual environment.
  add_test(NAME real_data COMMAND python3 ${PROJECT_SOURCE_DIR}/tests/python/real_data.py)
  set_tests_properties(real_data PROPERTIES FIXTURES_SETUP real_data)
  set_tests_properties(test_bandwidth test_cases test_intervals test_loess test_rd
                       PROPERTIES FIXTURES_REQUIRED real_data)
endif()

# A copy of the library whose allocations test_running counts and fails. The linker's --wrap would
# take in those of MinGW's printf and threads too.
if(TARGET test_running)
  set(counted ${CMAKE_CURRENT_BINARY_DIR}/libcounted.a)
  add_custom_command(OUTPUT ${counted} DEPENDS nearfit_static
                     COMMAND ${CMAKE_OBJCOPY} --redefine-sym malloc=counted_malloc
                             --redefine-sym calloc=counted_calloc --redefine-sym free=counted_free
                             $<TARGET_FILE:nearfit_static> ${counted})
  target_sources(test_running PRIVATE ${counted})
  set_property(TARGET test_running PROPERTY LINK_DEPENDS ${counted})
  target_link_options(test_running PRIVATE LINKER:--whole-archive,${counted},--no-whole-archive)
endif()
