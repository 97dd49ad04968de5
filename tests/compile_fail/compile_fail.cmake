# Each test breaks one member of broken_problem.cpp, and looks for its name in the compiler's
# first error. The test without a fault shows that nothing else is wrong with the file.
function(hades_compile_fail fault expected)
  add_test(NAME compile-fail-${fault}
           COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/expect_error.sh "${expected}"
                   ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -DFAULT_${fault} ${ARGN}
                   -I${PROJECT_SOURCE_DIR}/include -isystem $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>
                   ${CMAKE_CURRENT_LIST_DIR}/broken_problem.cpp)
endfunction()

hades_compile_fail(none "")
hades_compile_fail(no_dimension "int dimension() const")
hades_compile_fail(loss_not_const "double loss(truth, y) const")
hades_compile_fail(no_add_features "void add_features(x, y, FeatureSink) const")
hades_compile_fail(no_oracle "Output most_violated(Weights, x, truth) const")
hades_compile_fail(wrong_hook "add_feature_difference must be const")
hades_compile_fail(improves_a_copy "improve must take an output by reference")
hades_compile_fail(fast_math "-fno-finite-math-only" -ffast-math)
