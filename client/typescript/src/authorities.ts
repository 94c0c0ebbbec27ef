// Finds the authorities that the system trusts, by the same rules in every client. Node knows only its own list.
import { readFileSync } from "node:fs";

const BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt", // Debian, Alpine and Arch
  "/etc/pki/tls/certs/ca-bundle.crt", // Red Hat
  "/etc/ssl/ca-bundle.pem", // SUSE
  "/etc/ssl/cert.pem", // macOS and the BSDs
];

/** As PEM. Undefined leaves Node to its own. */
export function systemAuthorities(): Buffer | undefined {
  const { env } = process;
  for (const bundle of [env.GRPC_DEFAULT_SSL_ROOTS_FILE_PATH, env.SSL_CERT_FILE, ...BUNDLES]) {
    const text = textOf(bundle);
    // Node drops its extra authorities as soon as it is given a list.
    if (text) return Buffer.from(`${text}\n${textOf(env.NODE_EXTRA_CA_CERTS)}`);
  }
  return undefined;
}

function textOf(path = ""): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
