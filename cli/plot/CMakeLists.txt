find_package(PkgConfig REQUIRED)
# Pango shapes text in any script and finds a font for each character.
pkg_check_modules(pangocairo REQUIRED IMPORTED_TARGET pangocairo)

file(GLOB plot_sources CONFIGURE_DEPENDS *.c)
add_library(nearfit_plot STATIC ${plot_sources})
target_include_directories(nearfit_plot PUBLIC ..)
target_link_libraries(nearfit_plot PUBLIC nearfit_static PkgConfig::pangocairo m)

if(NEARFIT_TESTS)
  foreach(name test_ticks test_plots)
    add_executable(${name} ${PROJECT_SOURCE_DIR}/tests/plot/${name}.c)
    target_link_libraries(${name} PRIVATE nearfit_plot test_support)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endif()
