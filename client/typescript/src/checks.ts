// Checks at run time what the compiler checks for TypeScript, since plain JavaScript has no such help.
import { inspect } from "node:util";
import {
  createFileRegistry,
  type DescField,
  type DescMessage,
  fromJson,
  type JsonValue,
  ScalarType,
} from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { ForgeError } from "./errors.js";
import { descriptors } from "./generated/descriptors.js";

const API = createFileRegistry(fromJson(FileDescriptorSetSchema, descriptors as JsonValue));

/** A value, or a list of them. */
export type OneOrMore<T> = T | readonly T[];

export function listOf<T>(value: OneOrMore<T> | undefined): T[] {
  if (value === undefined || value === null) return [];
  return typeof value === "object" && Symbol.iterator in value ? [...(value as Iterable<T>)] : [value as T];
}

export function refuse(field: string, message: string): never {
  throw Object.assign(new ForgeError("INVALID_ARGUMENT", message), { field });
}

export function refuseType(field: string, wanted: string, value: unknown): never {
  refuse(field, `${field} must be ${wanted}, not ${inspect(value, { depth: 0, maxStringLength: 40 })}`);
}

/** Refuses anything but an object whose keys are all among the valid ones. */
export function checkKeys(place: string, value: unknown, valid: readonly string[]): void {
  if (typeof value !== "object" || value === null || Array.isArray(value) || value instanceof Promise) {
    refuseType(place, "an object", value);
  }
  const unknown = Object.keys(value).find((key) => !valid.includes(key));
  if (unknown !== undefined) refuse(unknown, `unknown option "${unknown}" in ${place}; use ${valid.join(", ")}`);
}

/** The names of a message's fields. */
export function fieldsOf(message: string): string[] {
  return describe(message).fields.map((field) => field.localName);
}

/** A copy of a message's fields that is known to fit it, with a list in place of each lone value that stands for one. */
export function conform<T>(message: string, fields: T, place = "the request"): T {
  return conformMessage(describe(message), fields, place) as T;
}

function describe(message: string): DescMessage {
  return API.getMessage(`forge.v1.${message}`) as DescMessage;
}

function conformMessage(message: DescMessage, value: unknown, place: string): object {
  checkKeys(
    place,
    value,
    message.fields.map((field) => field.localName),
  );
  const copy: Record<string, unknown> = {};
  for (const field of message.fields) {
    const given = (value as Record<string, unknown>)[field.localName];
    if (given === undefined || given === null) continue;
    copy[field.localName] =
      field.fieldKind === "list" ? listOf(given).map((item) => conformValue(field, item)) : conformValue(field, given);
  }
  return copy;
}

function conformValue(field: DescField, value: unknown): unknown {
  const name = field.localName;
  if (field.message) return conformMessage(field.message, value, name);
  if (field.enum) {
    const { values } = field.enum;
    const names = values.slice(1).map((each) => each.name);
    const known = values.find((each) => each.name === value || each.number === value);
    return known?.name ?? refuseType(name, `one of ${names.join(", ")}`, value);
  }
  const [wanted, fits] = testScalar(field.scalar, value);
  return fits ? value : refuseType(name, wanted, value);
}

function testScalar(type: ScalarType | undefined, value: unknown): [wanted: string, fits: boolean] {
  const isCount = (limit: number) => Number.isInteger(value) && (value as number) >= 0 && (value as number) < limit;
  switch (type) {
    case ScalarType.STRING:
      return ["a string", typeof value === "string"];
    case ScalarType.BOOL:
      return ["true or false", typeof value === "boolean"];
    case ScalarType.UINT32:
      return ["a whole number from 0 to 4294967295", isCount(2 ** 32)];
    case ScalarType.UINT64:
      return ["a whole number from 0 up", isCount(2 ** 53)];
    default:
      return ["a number", typeof value === "number"];
  }
}
