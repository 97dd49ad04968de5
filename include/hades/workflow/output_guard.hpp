// The one rule for what a job may write: an output replaces only an empty file or an earlier output
// of the same sort, and never lands among a data set's images or labels.
#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <hades/io/container.hpp>
#include <hades/io/detail/images/picture_mark.hpp>
#include <hades/io/image_list.hpp>
#include <hades/io/markup.hpp>
#include <hades/learn/trace.hpp>

namespace hades {

/// A sort of output, and how to tell an earlier one of it.
struct OutputSort {
  std::string name;  ///< For messages.
  std::function<bool(const std::filesystem::path&)> recognises;

  /// The sort whose files begin with `opening`.
  [[nodiscard]] static OutputSort opening_with(std::string name, std::string_view opening) {
    return {std::move(name), [opening](const std::filesystem::path& path) {
              return detail::read_opening(path, opening.size()) == opening;
            }};
  }

  [[nodiscard]] static OutputSort model() { return {"model", detail::is_model_file}; }
  [[nodiscard]] static OutputSort trace() { return opening_with("trace", detail::trace_columns); }
  [[nodiscard]] static OutputSort report() { return opening_with("report", detail::page_opening); }
  [[nodiscard]] static OutputSort probabilities() {
    return opening_with("file of probabilities", R"({"probability":)");
  }
  [[nodiscard]] static OutputSort picture() {
    return {"predicted picture", [](const std::filesystem::path& path) {
              return detail::is_marked_as_predicted(read_file(path));
            }};
  }
};

/// Checks the outputs of one job, before its long work.
class OutputGuard {
 public:
  /// With `force`, an output may be anything but a file that is spared or claimed already.
  explicit OutputGuard(bool force = false) : force_(force) {}

  /// No output may be this file, which the user has named as an input. An empty path is unset.
  void spare(const std::filesystem::path& input) {
    if (!input.empty() && !detail::is_stream(input)) {
      taken_.insert(detail::resolved(input));
    }
  }

  /// No output may land in this folder, which holds images or labels that the job reads.
  void spare_folder(const std::filesystem::path& folder) {
    data_folders_[detail::resolved(folder)] = true;
  }

  /// Throws an OptionError if `output` breaks the rule, and an Error if it cannot be written. An
  /// empty path is unset.
  void claim(const std::filesystem::path& output, const OutputSort& sort) {
    if (!output.empty()) {
      admit(output, sort);
      require_writable(output);
    }
  }

  /// As `claim`, for a file whose folder may still have to be made. It changes nothing on the disk.
  void admit(const std::filesystem::path& output, const OutputSort& sort) {
    constexpr const char* remedy = ", so it cannot be an output without --force";
    if (detail::is_null_device(output)) {
      return;
    }
    const std::filesystem::path target = detail::resolved(output);
    require<OptionError>(taken_.insert(target).second, output.string(),
                         ": the command also uses this file, so it cannot be an output");
    if (force_ || detail::is_stream(output)) {
      return;
    }
    // The output may be a link from one folder into another.
    require<OptionError>(!holds_data(target.parent_path()) && !holds_data(folder_of(output)),
                         output.string(), ": its folder belongs to the data", remedy);
    require<OptionError>(!detail::has_content(output) || sort.recognises(output), output.string(),
                         ": the file that is there is no ", sort.name, remedy);
  }

 private:
  [[nodiscard]] static std::filesystem::path folder_of(const std::filesystem::path& file) {
    return absolute(file).lexically_normal().parent_path();
  }

  [[nodiscard]] bool holds_data(const std::filesystem::path& folder) {
    const auto [known, is_new] = data_folders_.try_emplace(folder, false);
    if (is_new) {
      known->second = is_in_layout(folder);
    }
    return known->second;
  }

  /// Whether `folder` is the images or labels of a known layout, or a subfolder of either that the
  /// images use.
  [[nodiscard]] static bool is_in_layout(const std::filesystem::path& folder) {
    for (std::filesystem::path top = folder; top.has_relative_path(); top = top.parent_path()) {
      for (const detail::FolderLayout& layout : detail::folder_layouts) {
        const std::filesystem::path images = top.parent_path() / layout.images;
        if ((top.filename() == layout.images || top.filename() == layout.labels) &&
            holds_own_pictures(images / folder.lexically_relative(top))) {
          return true;
        }
      }
    }
    return false;
  }

  /// Whether the folder has a picture that hades did not predict.
  [[nodiscard]] static bool holds_own_pictures(const std::filesystem::path& folder) {
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
      if (detail::has_image_extension(entry) && detail::has_content(entry) &&
          !OutputSort::picture().recognises(entry)) {
        return true;
      }
    }
    return false;
  }

  bool force_;
  std::set<std::filesystem::path> taken_;
  std::map<std::filesystem::path, bool> data_folders_;
};

}  // namespace hades
