#pragma once

#include "google/protobuf/stubs/common.h"
#include "google/protobuf/util/json_util.h"

namespace forge {

// The JSON that programs are given: the proto's own names, and defaults included.
inline google::protobuf::util::JsonPrintOptions FullJson() {
  google::protobuf::util::JsonPrintOptions options;
#if GOOGLE_PROTOBUF_VERSION >= 5026000
  options.always_print_fields_with_no_presence = true;
#else
  options.always_print_primitive_fields = true;
#endif
  options.preserve_proto_field_names = true;
  return options;
}

}  // namespace forge
