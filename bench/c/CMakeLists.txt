# Each file here is one program, bench_<name>.
file(GLOB programs CONFIGURE_DEPENDS *.c)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE test_support)
endforeach()
