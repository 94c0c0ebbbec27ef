// The Connect protocol: https://connectrpc.com/docs/protocol. It takes POST, in JSON or binary, without compression.
#pragma once

#include "server/gate/gate.h"
#include "server/http/exchange.h"
#include "server/http/routes.h"

namespace forge::http {

// Takes one call through the gate to the engine, and answers it.
void ServeCall(const Route& route, session::Engine& engine, gate::Gate& gate, Exchange& exchange);

// Answers with an error in the form of a unary call's. A `status` of 0 is the one that goes with the failure's code.
void Refuse(Exchange& exchange, const absl::Status& failure, unsigned status = 0);

}  // namespace forge::http
