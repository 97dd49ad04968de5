// Everything that needs only Eigen and threads.
#pragma once

#include <hades/core/problem.hpp>
#include <hades/exec/threads.hpp>
#include <hades/graph/hierarchy.hpp>
#include <hades/graph/pairwise_reduction.hpp>
#include <hades/inference/icm.hpp>
#include <hades/inference/max_product.hpp>
#include <hades/inference/mean_field.hpp>
#include <hades/inference/sum_product.hpp>
#include <hades/learn/bcfw.hpp>
#include <hades/schedule/parse.hpp>
