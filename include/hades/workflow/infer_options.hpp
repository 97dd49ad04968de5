// The choices of inference on a model in a file.
#pragma once

#include <string>

#include <hades/inference/map_solver.hpp>
#include <hades/inference/method_names.hpp>

namespace hades {

struct InferOptions {
  std::string method{name_of(MethodId::automatic)};
  /// Also find marginals and log Z: by mean field if that is the method, else by sum-product.
  bool marginals = false;
  double time_limit = no_time_limit;  ///< In seconds.
};

}  // namespace hades
