find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)

file(GLOB glue_sources CONFIGURE_DEPENDS glue/*.c)
add_library(nearfit_python MODULE ${glue_sources})
target_link_libraries(nearfit_python PRIVATE nearfit_static Python::Module Python::NumPy)
set_target_properties(nearfit_python PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so)

if(SKBUILD)
  install(TARGETS nearfit_python LIBRARY DESTINATION nearfit)
else()
  # Beside the sources, so that PYTHONPATH=python is a working package.
  set_target_properties(nearfit_python PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/nearfit)
endif()
