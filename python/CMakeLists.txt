# scikit-build-core asks for the stable ABI, except of a free-threaded Python, which has none.
find_package(Python 3.11 REQUIRED
             COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT} NumPy)
if(SKBUILD_SABI_COMPONENT)
  set(stable_abi USE_SABI 3.11)
endif()

file(GLOB glue_sources CONFIGURE_DEPENDS glue/*.c)
Python_add_library(nearfit_python MODULE WITH_SOABI ${stable_abi} ${glue_sources})
target_include_directories(nearfit_python SYSTEM PRIVATE ${Python_NumPy_INCLUDE_DIRS})
target_link_libraries(nearfit_python PRIVATE nearfit_static)
set_target_properties(nearfit_python PROPERTIES OUTPUT_NAME _core)

if(SKBUILD)
  install(TARGETS nearfit_python LIBRARY DESTINATION nearfit)
else()
  # Beside the sources, so that PYTHONPATH=python is a working package, with the API of the wheels.
  set_target_properties(nearfit_python PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/nearfit)
  target_compile_definitions(nearfit_python PRIVATE Py_LIMITED_API=0x030B0000)
endif()
