#!/usr/bin/env bash
# Has an ordinary user install the wheel from build/dist in a minimal Debian tree with only Python, type the tutorial, and
# set up an assistant. It needs root and debootstrap, so CI does not run it.
#
#   tests/install/wheel_test.sh bookworm|trixie
set -euo pipefail
cd "$(dirname "$0")/../.."
tree=$(mktemp -d /tmp/forge-wheel.XXXXXX)
trap 'rm -rf --one-file-system "$tree"' EXIT
chmod 755 "$tree"

debootstrap --variant=minbase --include=python3,python3-venv "$1" "$tree" >/dev/null
chroot "$tree" useradd --create-home ada
version=$(chroot "$tree" python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])')
build/wheel/tools/bin/pip download --quiet --only-binary :all: --python-version "$version" --dest "$tree/wheels" \
  build/dist/*manylinux*.whl
awk '/^```/ {typed = $0 == "```sh"; next} typed' docs/tutorial.md >"$tree/tutorial.sh"

cat >"$tree/test.sh" <<'END'
set -e
cd
python3 -m venv forge
forge/bin/pip install --quiet --no-index --find-links /wheels forge-beliefs
PATH=$HOME/forge/bin:$PATH
trap 'forge-client daemon stop' EXIT
bash -e /tutorial.sh >tutorial.log 2>&1 || { cat tutorial.log; exit 1; }
grep 'is solved' tutorial.log
forge-client setup claude-code >/dev/null
forge-client doctor
python -c 'import forge, forge_beliefs; assert forge is forge_beliefs; print(forge.connect().run(["true"]).id)'
END
unshare --mount --pid --net --fork --mount-proc="$tree/proc" \
  chroot --userspec=ada:ada "$tree" env -i HOME=/home/ada PATH=/usr/bin:/bin bash /test.sh
