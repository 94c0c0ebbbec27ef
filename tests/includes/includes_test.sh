#!/usr/bin/env bash
# The check of includes passes a copy of the sources, and names each wrong include that is planted in it.
set -euo pipefail
cd "$(dirname "$0")/../.."
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r --parents server storage client/*.h client/input "$copy"

check() { cmake -DROOT="$copy" -P server/check_includes.cmake 2>&1; }

# refused FOLDER INCLUDE MESSAGE
refused() {
  mkdir -p "$copy/$1"
  echo "#include $2" >"$copy/$1/planted.cc"
  if said=$(check) || [[ $said != *"$1 $3"* ]]; then
    echo "$2 in $1 should fail with \"$3\", but the check said: $said" >&2
    exit 1
  fi
  rm "$copy/$1/planted.cc"
}

check
refused server/graph '"server/claims/claim.h"' "may not use server/claims"
refused server/detect '"../session/engine.h"' "may not use server/session"
refused storage '<server/graph/graph.h>' "may not use server/graph"
refused server/session '<grpcpp/server.h>' "may not see gRPC"
refused client/input '"forge/v1/belief_service.grpc.pb.h"' "may not see gRPC"
refused server/rpc '<rocksdb/db.h>' "may not see RocksDB"
refused server/session '"storage/database.h"' "may not see RocksDB"
refused server/new '<string>' "is no layer"
