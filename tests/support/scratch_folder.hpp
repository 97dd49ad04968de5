// A folder for one test's files, removed when the test ends.
#pragma once

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <string_view>

namespace hades::test {

class ScratchFolder {
 public:
  ScratchFolder() { std::filesystem::create_directories(root_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(root_); }

  [[nodiscard]] const std::filesystem::path& path() const { return root_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return root_ / name; }

  /// Creates a file that holds `bytes`, and returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name, std::ios::binary) << bytes;
    return root_ / name;
  }

  [[nodiscard]] std::string read(const std::filesystem::path& name) const {
    std::ifstream file(root_ / name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

 private:
  std::filesystem::path root_ = std::filesystem::temp_directory_path() /
                                ("hades-test-" + std::to_string(std::random_device{}()));
};

}  // namespace hades::test
