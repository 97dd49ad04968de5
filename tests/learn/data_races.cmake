# The threaded learners under ThreadSanitizer, which cannot be combined with the other sanitizers.
if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  hades_program(test-data-races SOURCES learn/data_races.cpp)
  target_include_directories(test-data-races PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(test-data-races PRIVATE -O1 -fsanitize=thread)
  target_link_options(test-data-races PRIVATE -fsanitize=thread)
  # g++ 12's runtime cannot start under the address randomisation of recent kernels.
  add_test(NAME thread-sanitizer COMMAND setarch -R $<TARGET_FILE:test-data-races>)
endif()
