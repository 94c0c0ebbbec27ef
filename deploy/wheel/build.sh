#!/usr/bin/env bash
# Makes the platform wheel in build/dist: the Python package, with forge-server, forge-client and their libraries.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$PWD/build/wheel
# shellcheck source=deploy/wheel/toolchain.sh
. deploy/wheel/toolchain.sh

[[ -x $work/tools/bin/pip ]] || python3 -m venv "$work/tools"
"$work/tools/bin/pip" install --quiet 'auditwheel~=6.4' patchelf
rm -rf "$work/raw" build/dist/*manylinux*.whl

export PATH=$work/tools/bin:$PATH HATCH_BUILD_HOOKS_ENABLE=1 SKBUILD_BUILD_DIR=$work/cmake
export CMAKE_ARGS="-DFORGE_BUILD_TESTS=OFF -DFORGE_WHEEL_LIBRARIES=$toolchain" CMAKE_BUILD_PARALLEL_LEVEL=$(nproc)
pip wheel --no-deps --wheel-dir "$work/raw" client/python
# The libraries are inside already. This refuses a wheel that needs anything newer than the tag promises.
auditwheel repair --plat "manylinux_${glibc/./_}_$(uname -m)" --only-plat --wheel-dir build/dist "$work"/raw/*.whl
