// What the manual's code may use without saying so: the whole library, and a problem to train.
#pragma once

#include <iostream>
#include <string>
#include <vector>

#include <boost/graph/adjacency_list.hpp>

#include "every_header.hpp"

extern const hades::Multiclass problem;
extern std::vector<hades::ExampleOf<hades::Multiclass>> examples;
