version: v2
inputs:
  - directory: ../../../proto
managed:
  enabled: true
  override:
    - file_option: go_package_prefix
      value: example/generated
plugins:
  - local: protoc-gen-go
    out: generated
    opt: paths=source_relative
  - local: protoc-gen-go-grpc
    out: generated
    opt: paths=source_relative
