#!/usr/bin/env bash
# usage: drop_in.sh WAY SOURCE BUILD, with the compiler in CXX, and the folders of Eigen's and stb's
# headers in EIGEN and STB.
# Builds and trains examples/minimal.cpp in a scratch folder, taking hades in the given way.
set -euo pipefail
way=$1 source=$2 build=$3
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
cp -r "$source/tests/packaging/consumer" .
cp "$source/examples/minimal.cpp" consumer

strict=(-std=c++20 -Wall -Wextra -Werror)
eigen_alone=(-DCMAKE_DISABLE_FIND_PACKAGE_{Boost,nlohmann_json,MPI,PkgConfig,CLI11,fmt,doctest,Python3}"=ON")

# prints PATTERN COMMAND...: the command succeeds, and its output matches.
prints() {
  "${@:2}" 2>&1 | tee output
  grep -q -- "$1" output
}

# refuses PATTERN COMMAND...: the command fails, and its output matches.
refuses() {
  if "${@:2}" >output 2>&1; then
    echo "expected a failure of: ${*:2}"
    return 1
  fi
  grep -- "$1" output
}

trains() {
  prints 'between 0.00666.* and 0.00666.* (certified)' "$1"
}

builds_and_trains() {
  cmake -S consumer -B consumer/build "$@"
  cmake --build consumer/build
  trains consumer/build/minimal
}

# The way to a tree that was installed where only Eigen is found, and then moved.
install_headers() {
  prints 'The command is left out' cmake -S "$source" -B headers "${eigen_alone[@]}"
  cmake --build headers
  cmake --install headers --prefix "$folder/first" >/dev/null
  [[ ! -e headers/tests && ! -e first/bin ]]
  mv first "$1"
}

# The umbrella header goes into a second translation unit, which lists the files that it read.
copied() {
  cp -r "$source/include" .
  echo '#include <hades/hades.hpp>' >umbrella.cpp
  "$CXX" "${strict[@]}" -Iinclude -I"$EIGEN" -MD -c umbrella.cpp
  refuses '^0$' grep -cE '/boost/|/nlohmann/|/stb|/coin/|/mpi\.h\>' umbrella.d
  "$CXX" "${strict[@]}" -O3 -march=native -Iinclude -I"$EIGEN" consumer/minimal.cpp umbrella.o
  trains ./a.out
}

# claim_eigen VERSION makes a prefix of that name, with a package that says it is this Eigen. Like
# the real one, it refuses a request for another major version.
claim_eigen() {
  mkdir "$1"
  echo 'add_library(Eigen3::Eigen INTERFACE IMPORTED)' >"$1/Eigen3Config.cmake"
  cat >"$1/Eigen3ConfigVersion.cmake" <<TEXT
set(PACKAGE_VERSION $1)
string(COMPARE EQUAL "\${PACKAGE_FIND_VERSION_MAJOR}" ${1%%.*} PACKAGE_VERSION_COMPATIBLE)
TEXT
}

installed() {
  install_headers 'a prefix'
  local find=(-DCMAKE_PREFIX_PATH="$folder/a prefix")
  builds_and_trains "${find[@]}" '-DCOMPONENTS=boost_graph;lp;io'
  prints '5 columns, x = 1' consumer/build/components

  local bare=(cmake -S consumer -B bare "${find[@]}" "${eigen_alone[@]}")
  prints 'Generating done' "${bare[@]}"
  mv output configured
  refuses '^0$' grep -c 'consumer sees' configured
  refuses libboost-dev "${bare[@]}" -DCOMPONENTS=boost_graph
  refuses coinor-libclp-dev "${bare[@]}" -DCOMPONENTS=lp
  refuses libstb-dev "${bare[@]}" -DCOMPONENTS=io
  refuses libopenmpi-dev "${bare[@]}" -DCOMPONENTS=mpi
  refuses "no component 'gpu'" "${bare[@]}" -DCOMPONENTS=gpu

  claim_eigen 3.3.9
  refuses 'found 3.3.9' cmake -S consumer -B eigen -DCMAKE_PREFIX_PATH="$folder/a prefix;$folder/3.3.9"
  claim_eigen 5.0.1
  cmake -S consumer -B eigen -DCMAKE_PREFIX_PATH="$folder/a prefix;$folder/5.0.1"
  grep '^Eigen3_DIR.*/5.0.1' eigen/CMakeCache.txt
}

# The repository holds the working tree's files, which need not be committed, and no program.
fetched() {
  git init -q -b main repository
  cp -r "$source"/{CMakeLists.txt,cmake,include} repository
  git -C repository add .
  git -C repository -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false \
    commit -q -m hades
  local fetch=(-DHADES_URL="file://$folder/repository")
  prints 'hades::lp is left out.*coinor-libclp-dev' cmake -S consumer -B bare "${fetch[@]}" "${eigen_alone[@]}"
  builds_and_trains "${fetch[@]}" '-DCOMPONENTS=lp;io'
  prints '5 columns, x = 1' consumer/build/components
}

# This way takes clang where there is one.
pkg_config() {
  install_headers prefix
  local flags compiler
  export PKG_CONFIG_PATH=$folder/prefix/share/pkgconfig
  read -ra flags <<<"$(pkg-config --cflags --libs hades)"
  compiler=$(command -v clang++-19 || echo "$CXX")
  "$compiler" "${strict[@]}" -O2 consumer/minimal.cpp "${flags[@]}"
  trains ./a.out
  prints -lstb pkg-config --libs hades-io
  prints -lClp pkg-config --libs hades-lp
}

archive() {
  cpack --config "$build/CPackConfig.cmake" -B packages
  mkdir unpacked
  tar -xzf packages/hades-*.tar.gz -C unpacked --strip-components=1
  builds_and_trains -DCMAKE_PREFIX_PATH="$folder/unpacked" -DCMAKE_CXX_FLAGS='-O2 -Wall -Wextra -Werror'

  printf '%s\n' '1 1:1' '2 2:1' '3 3:1' >classes.svm
  unpacked/bin/hades train multiclass classes.svm -o classes.model --lambda 0.01
  prints '"accuracy": *1' unpacked/bin/hades eval classes.model classes.svm --json
  [[ ! -e $build/hades-mpi || -x unpacked/bin/hades-mpi ]]
}

# stb as its author gives it: two headers, with no library and no pkg-config file.
stb_headers() {
  install_headers prefix
  mkdir -p upstream/include
  cp "$STB"/stb_image{,_write}.h upstream/include
  cp -r "$source/tests/packaging/images" .

  cmake -S images -B found -DCMAKE_PREFIX_PATH="$folder/prefix;$folder/upstream" \
    -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON -DCMAKE_CXX_FLAGS="${strict[*]}"
  cmake --build found
  prints '5 columns' found/images
  prints '5 columns' found/images_with_own_stb
  ldd found/images >libraries
  refuses '^0$' grep -c libstb libraries

  # Headers that the user names come before a library that the system has.
  cmake -S images -B named -DCMAKE_PREFIX_PATH="$folder/prefix" \
    -DHADES_STB_INCLUDE_DIR="$folder/upstream/include"
  prints hades_stb cmake --build named --target help

  # By hand, and with hades in the same file as stb's code.
  printf '#define %s_IMPLEMENTATION\n' STB_IMAGE STB_IMAGE_WRITE >stb.cpp
  printf '#include <%s>\n' stb_image.h stb_image_write.h images/encode.cpp >>stb.cpp
  "$CXX" "${strict[@]}" -I. -Iprefix/include -I"$EIGEN" -isystem upstream/include stb.cpp images/main.cpp
  prints '5 columns' ./a.out
}

"$way"
