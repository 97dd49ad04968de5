// Everything that needs only Eigen and threads.
#pragma once

#include <hades/core/problem.hpp>
#include <hades/exec/threads.hpp>
#include <hades/graph/hierarchy.hpp>
#include <hades/learn/bcfw.hpp>
#include <hades/schedule/parse.hpp>
