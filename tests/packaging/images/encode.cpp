#include <string>

#include <hades/io/image.hpp>

std::string blank_png(int rows, int columns) {
  return hades::encode_png(hades::Image(rows, columns));
}
