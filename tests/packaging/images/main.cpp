#include <iostream>
#include <string>

#include <hades/io/image.hpp>

std::string blank_png(int rows, int columns);

int main() {
  std::cout << hades::decode_image(blank_png(2, 5)).columns() << " columns\n";
}
