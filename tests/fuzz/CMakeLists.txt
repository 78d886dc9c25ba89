# The libFuzzer target of the file reader. It needs Clang: use the preset `asan`.
add_executable(fuzz_reader EXCLUDE_FROM_ALL reader.c ${reader_sources})
target_include_directories(fuzz_reader PRIVATE ../../cli ../../src)
target_compile_definitions(fuzz_reader PRIVATE BLOCK_BYTES=96)
target_compile_options(fuzz_reader PRIVATE -fsanitize=fuzzer)
target_link_options(fuzz_reader PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz_reader PRIVATE nearfit_static FastFloat::fast_float ZLIB::ZLIB m)
