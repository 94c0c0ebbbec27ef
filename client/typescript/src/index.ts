export { Client, type Method, type Request, type Response, type WatchOptions } from "./client.js";
export { ForgeError } from "./errors.js";
export type { Options } from "./options.js";
export { connect, type Details, type Recorded, type Ref, Session } from "./session.js";
export * as v1 from "./v1.js";
