#!/usr/bin/env bash
# The .deb holds what a user needs, and depends on every library that its programs load.
source "$(dirname "$0")/common.sh"

cpack --config "$build/CPackConfig.cmake" -B "$scratch" >/dev/null
deb=$(echo forge-beliefs_*.deb)
dpkg-deb --extract "$deb" tree

ls tree/usr/{bin,share/bash-completion/completions}/forge-{server,client,story} \
  tree/usr/share/man/man1/forge-{server,client,story}.1.gz \
  tree/usr/{include/forge/client/client.h,share/forge/proto/forge/v1/belief.proto} \
  tree/usr/lib/{libforge_client.a,cmake/Forge/ForgeConfig.cmake} \
  tree/usr/lib/{systemd/system/forge-server.service,sysusers.d/forge-server.conf} >/dev/null
expect "^forge-server $(dpkg-deb --field "$deb" Version)$" tree/usr/bin/forge-server --version

owners=$(objdump --private-headers tree/usr/bin/forge-{server,client} |
  awk -v folder="$(dpkg-architecture --query DEB_HOST_MULTIARCH)" '$1 == "NEEDED" { print "*/" folder "/" $2 }' |
  xargs dpkg-query --search | cut -d: -f1 | sort -u)
expect '^librocksdb' echo "$owners"
for package in $owners; do
  # Or a name that it provides, as libspdlog1.10 does libspdlog1.10-fmt9.
  expect "(^|, )${package//+/\\+}([ ,-]|$)" dpkg-deb --field "$deb" Depends
done
