export { Client, type Method, type Request, type Response, type WatchOptions } from "./client.js";
export { ForgeError } from "./errors.js";
export type { Details, Ref } from "./inputs.js";
export type { Options } from "./options.js";
export { connect, type Evidence, type Ran, type Recorded, type RunOptions, Session } from "./session.js";
export * as v1 from "./v1.js";
