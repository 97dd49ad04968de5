// Calls into the compiled libraries that hades::io and hades::lp must bring along: stb and Clp.
#include <iostream>
#include <vector>

#include <hades/io/image.hpp>
#include <hades/polytope/clp.hpp>

int main() {
  const hades::Image image = hades::decode_image(hades::encode_png(hades::Image(2, 5)));
  hades::ClpProgram program(std::vector{-1.0});
  program.solve(1);
  std::cout << image.columns() << " columns, x = " << program.solution()[0] << '\n';
}
