// The hades command, in one process.
#include "grammar.hpp"

int main(int argc, char** argv) {
  return hades::cli::run_command(argc, argv, {});
}
