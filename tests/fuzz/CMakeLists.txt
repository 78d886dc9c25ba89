# The libFuzzer targets. They need Clang: use the preset `asan`.
add_executable(fuzz_reader EXCLUDE_FROM_ALL reader.c ${reader_sources})
target_compile_definitions(fuzz_reader PRIVATE BLOCK_BYTES=96)
target_link_libraries(fuzz_reader PRIVATE reader_dependencies)

add_executable(fuzz_arguments EXCLUDE_FROM_ALL arguments.c checks.c choices.c)
target_link_libraries(fuzz_arguments PRIVATE test_support)

foreach(fuzzer fuzz_reader fuzz_arguments)
  target_include_directories(${fuzzer} PRIVATE ../../cli ../../src)
  target_compile_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${fuzzer} PRIVATE nearfit_static m)
endforeach()
