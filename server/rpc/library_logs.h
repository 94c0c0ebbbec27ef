#pragma once

namespace forge::rpc {

// Sends the errors of gRPC and Protobuf to the daemon's log, and drops the rest: gRPC's traces, which the environment
// can switch on, print headers and so tokens.
void CaptureLibraryLogs();

}  // namespace forge::rpc
