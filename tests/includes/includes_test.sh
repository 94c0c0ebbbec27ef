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
refused server/graph '"server/claims/model/claim.h"' "may not use server/claims/model"
refused server/detect '"../engine/engine.h"' "may not use server/engine"
refused storage '<server/graph/graph.h>' "may not use server/graph"
refused server/engine '<grpcpp/server.h>' "may not see gRPC"
refused client/input '"forge/v1/belief_service.grpc.pb.h"' "may not see gRPC"
refused server/rpc '<rocksdb/db.h>' "may not see RocksDB"
refused server/engine '"storage/rocksdb/database.h"' "may not use storage/rocksdb"
refused server/write '"server/query/paging.h"' "may not use server/query"
refused server/claims/notation '"server/claims/english/parse.h"' "may not use server/claims/english"
refused server/gate '<grpcpp/server_context.h>' "may not see gRPC"
refused server/new '<string>' "is no layer"
