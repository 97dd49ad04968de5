hades_tests(learn SOURCES learn/*_test.cpp)

# The threaded learners under ThreadSanitizer, which cannot be combined with the other sanitizers.
if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  hades_program(test-races SOURCES learn/races.cpp)
  target_include_directories(test-races PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(test-races PRIVATE -O1 -fsanitize=thread)
  target_link_options(test-races PRIVATE -fsanitize=thread)
  # g++ 12's runtime cannot start under the address randomisation of recent kernels.
  add_test(NAME thread-sanitizer COMMAND setarch -R $<TARGET_FILE:test-races>)
endif()
