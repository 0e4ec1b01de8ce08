#pragma once

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <vector>

namespace resnet {

/// The elements of a file that holds one or more items, each of `item_size` elements.
template <class T>
std::vector<T> read_raw(const std::filesystem::path& path, std::size_t item_size) {
  const std::size_t bytes = std::filesystem::file_size(path);
  if (bytes == 0 || bytes % (item_size * sizeof(T)) != 0) {
    throw std::runtime_error(path.string() + " has the wrong size; run export.py again");
  }
  std::vector<T> values(bytes / sizeof(T));
  if (!std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(values.data()), bytes)) {
    throw std::runtime_error("cannot read " + path.string());
  }
  return values;
}

}  // namespace resnet
