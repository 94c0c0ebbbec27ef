version: v2
clean: true
inputs:
  - directory: ../../proto
plugins:
  - local: protoc-gen-ts_proto
    out: src/generated
    strategy: all
    opt:
      - outputServices=generic-definitions
      - outputServices=grpc-js
      - importSuffix=.js
      - stringEnums=true
      - enumsAsLiterals=true
      - removeEnumPrefix=true
      - useExactTypes=false
      - exportCommonSymbols=false
