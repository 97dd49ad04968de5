#!/usr/bin/env bash
# usage: check.sh CHECK, which is the name of a function below.
# Tries hades with another toolchain. `./dev toolchains` and `./dev portability` install what the
# checks need, and run them.
set -euo pipefail
cd "$(dirname "$0")/../.."
check=$1
out=$PWD/build/portability/$check
mkdir -p "$out"

strict=(-std=c++20 -Wall -Wextra -Werror -Wno-missing-field-initializers)
read -ra eigen <<<"$(pkg-config --cflags eigen3)"
eigen_alone=("${strict[@]}" -Iinclude "${eigen[@]/#-I/-isystem}")
libcxx=(clang++-19 -stdlib=libc++)
mingw=x86_64-w64-mingw32-g++-posix

# passes_command_tests CMAKE SKIPPED OPTIONS... builds the command with assertions, and runs its tests
# but for those that match SKIPPED.
passes_command_tests() {
  "$1" --preset release -B "$out/command" --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_CXX_FLAGS_DEBUG=-O1 "${@:3}"
  "$1" --build "$out/command" --parallel "$(nproc)" --target command example-demo
  ctest --test-dir "$out/command" --output-on-failure --no-tests=error -R '^command-' -E "$2"
}

# Every header and the command, as one file since that takes a third of the time. The macros make
# the iterators of array and string_view classes, as they are in Microsoft's library.
libcxx_syntax() {
  local libraries
  read -ra libraries <<<"$(pkg-config --cflags stb clp mpi-c)"
  find include tools -name '*.[hc]pp' ! -name main.cpp | sort | sed 's/.*/#include "&"/' >"$out/all.cpp"
  "${libcxx[@]}" "${eigen_alone[@]}" "${libraries[@]/#-I/-isystem}" -I. -Itools \
    -D_LIBCPP_ABI_USE_WRAP_ITER_IN_STD_{ARRAY,STRING_VIEW} -DOMPI_SKIP_MPICXX -DHADES_VERSION='""' \
    -fsyntax-only "$out/all.cpp"
}

libcxx_library() {
  "${libcxx[@]}" "${eigen_alone[@]}" tests/portability/train.cpp -o "$out/train"
  "$out/train"
}

# Debian compiles fmt and Clp against libstdc++. fmt's headers can do without their library, but
# Clp's objects would differ in size, so the tests that solve an LP are skipped.
libcxx_command() {
  passes_command_tests cmake 'command-(infer|connected)' -DCMAKE_CXX_COMPILER="${libcxx[0]}" \
    -DCMAKE_CXX_FLAGS="${libcxx[1]} -DFMT_HEADER_ONLY"
}

windows_syntax() {
  python3 tests/portability/msvc_rules.py include
  "$mingw" "${eigen_alone[@]}" -fsyntax-only tests/portability/train.cpp
}

wine() {
  "$mingw" "${eigen_alone[@]}" -O2 -static tests/portability/train.cpp -o "$out/train.exe"
  WINEPREFIX=$out/prefix WINEDEBUG=-all command wine "$out/train.exe" | grep trained
}

# conda-forge has no stb, so this also builds the command with stb's headers alone.
newest_libraries() {
  local prefix=$out/prefix flags
  if ! command -v micromamba >/dev/null; then
    echo "$check needs micromamba, to install from conda-forge" >&2
    return 1
  fi
  micromamba create -y -q -p "$prefix" -c conda-forge --override-channels \
    'eigen>=5' 'fmt>=12' 'cmake>=4' libboost-devel cli11 nlohmann_json
  micromamba list -p "$prefix" | grep -wE 'eigen|fmt|cmake|libboost-devel|cli11|nlohmann_json'

  passes_command_tests "$prefix/bin/cmake" '^$' -DCMAKE_PREFIX_PATH="$prefix" \
    -DHADES_STB_INCLUDE_DIR="$(pkg-config --variable=includedir stb)"
  grep -F "Eigen3_DIR:PATH=$prefix/" "$out/command/CMakeCache.txt"

  "$prefix/bin/cmake" --install "$out/command" --prefix "$out/installed" >/dev/null
  export PKG_CONFIG_PATH=$out/installed/share/pkgconfig:$prefix/share/pkgconfig
  read -ra flags <<<"$(pkg-config --cflags --libs hades)"
  [[ ${flags[*]} == *"$prefix"/*/eigen3* ]]
  g++ "${strict[@]}" tests/portability/train.cpp "${flags[@]}" -o "$out/train"
  "$out/train"
}

"$check"
echo "$check passed"
