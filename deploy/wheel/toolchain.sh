# Source this from the top of the checkout. It sets up conda-forge's compiler and current libraries in build/toolchain,
# and has CMake use them. What they build runs on any Linux with this glibc.
glibc=2.17
toolchain=$PWD/build/toolchain
platform=linux-$(uname -m | sed s/x86_//)

if [[ ! -e $toolchain/complete ]]; then
  command -v micromamba >/dev/null || {
    echo "This needs micromamba: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
    exit 2
  }
  rm -rf "$toolchain"
  CONDA_OVERRIDE_GLIBC=$glibc micromamba create --yes --quiet --prefix "$toolchain" --override-channels \
    --channel conda-forge "gxx_$platform" "sysroot_$platform=$glibc" pkg-config cli11 expat fmt \
    gmock gtest icu libabseil libboost-headers libgrpc libjemalloc libpq libprotobuf libz3 nlohmann_json openssl \
    prometheus-cpp re2 rocksdb 'spdlog>=1.14' tomlplusplus zlib
  # conda-forge has no Snowball. Debian's needs nothing newer than glibc 2.4.
  cp /usr/include/libstemmer.h "$toolchain/include"
  cp --no-dereference /usr/lib/*/libstemmer.so* "$toolchain/lib"
  touch "$toolchain/complete"
fi

export CC=$toolchain/bin/$(uname -m)-conda-linux-gnu-gcc CXX=$toolchain/bin/$(uname -m)-conda-linux-gnu-g++
export CMAKE_PREFIX_PATH=$toolchain PKG_CONFIG_LIBDIR=$toolchain/lib/pkgconfig
export CXXFLAGS="-isystem $toolchain/include" LDFLAGS="-L$toolchain/lib -Wl,-rpath-link,$toolchain/lib"
