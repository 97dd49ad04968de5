// Everything that needs only Eigen and threads.
#pragma once

#include <hades/check/problem.hpp>
#include <hades/core/problem.hpp>
#include <hades/exec/threads.hpp>
#include <hades/graph/hierarchy.hpp>
#include <hades/graph/pairwise_reduction.hpp>
#include <hades/inference/connected.hpp>
#include <hades/inference/icm.hpp>
#include <hades/inference/max_product.hpp>
#include <hades/inference/mean_field.hpp>
#include <hades/inference/sum_product.hpp>
#include <hades/learn/bcfw.hpp>
#include <hades/learn/choose_lambda.hpp>
#include <hades/learn/cutting_plane.hpp>
#include <hades/learn/online.hpp>
#include <hades/model/chain_crf.hpp>
#include <hades/model/dictionary.hpp>
#include <hades/model/graph_crf.hpp>
#include <hades/model/label_pairs.hpp>
#include <hades/model/multiclass.hpp>
#include <hades/model/multilabel.hpp>
#include <hades/schedule/parse.hpp>
#include <hades/vision/feature_extractor.hpp>
#include <hades/vision/scene.hpp>
