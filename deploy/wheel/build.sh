#!/usr/bin/env bash
# Makes the platform wheel in build/dist: the Python package, with forge-server, forge-client and their libraries.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$PWD/build/wheel
# shellcheck source=deploy/wheel/toolchain.sh
. deploy/wheel/toolchain.sh

[[ -x $work/tools/bin/pip ]] || python3 -m venv "$work/tools"
"$work/tools/bin/pip" install --quiet patchelf wheel
rm -rf "$work/raw" build/dist/*manylinux*.whl

export PATH=$work/tools/bin:$PATH HATCH_BUILD_HOOKS_ENABLE=1 SKBUILD_BUILD_DIR=$work/cmake
export CMAKE_ARGS="-DFORGE_BUILD_TESTS=OFF -DFORGE_WHEEL_LIBRARIES=$toolchain" CMAKE_BUILD_PARALLEL_LEVEL=$(nproc)
pip wheel --no-deps --wheel-dir "$work/raw" client/python

# auditwheel would hold the bundled libstdc++ against the tag, as if it were the system's. So the tag is checked by
# loading both programs, with every symbol bound, on that very glibc.
python3 -m zipfile --extract "$work"/raw/*.whl "$work/raw/files"
old=$(echo "$toolchain"/*/sysroot/lib64)
for program in "$work"/raw/files/*.data/data/bin/forge-{server,client}; do
  patchelf --set-interpreter "$old"/ld-linux-*.so.? "$program"
  chmod +x "$program"
  LD_BIND_NOW=1 LD_LIBRARY_PATH=$old "$program" --version
done
mkdir -p build/dist
wheel tags --remove --platform-tag "manylinux_${glibc/./_}_$(uname -m)" "$work"/raw/*.whl >/dev/null
mv "$work"/raw/*.whl build/dist
ls build/dist/*manylinux*.whl
