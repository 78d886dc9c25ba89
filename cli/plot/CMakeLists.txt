# Pango shapes text in any script and finds a font for each character.
pkg_check_modules(pangocairo IMPORTED_TARGET pangocairo)

if(NOT pangocairo_FOUND)
  message(WARNING "The command will have no --plot, because cairo and Pango were not found "
                  "(libpango1.0-dev on Debian, pango in Homebrew).")
  add_library(nearfit_plot STATIC format.c)
  target_include_directories(nearfit_plot PUBLIC ..)
  target_compile_definitions(nearfit_plot PUBLIC WITHOUT_PLOTS)
  target_link_libraries(nearfit_plot PUBLIC nearfit_static PkgConfig::glib)
  return()
endif()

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
