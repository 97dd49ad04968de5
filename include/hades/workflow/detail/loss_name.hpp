// The names by which users choose what a wrong part costs.
#pragma once

#include <string_view>

#include <hades/io/text.hpp>

namespace hades::detail {

inline void validate_loss_name(std::string_view name) {
  require<OptionError>(name == "hamming" || name == "normalized" || name == "balanced",
                       "the loss is ", excerpt(name), ", expected hamming, normalized or balanced");
}

}  // namespace hades::detail
