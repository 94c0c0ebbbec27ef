// Every message, enum and grpc-js stub of the API, as generated from the proto files.
export * from "./generated/forge/v1/belief.js";
export * from "./generated/forge/v1/belief_service.js";
export * from "./generated/forge/v1/commit.js";
export * from "./generated/forge/v1/contradiction.js";
export * from "./generated/forge/v1/contradiction_service.js";
export * from "./generated/forge/v1/error.js";
export * from "./generated/forge/v1/session_service.js";
