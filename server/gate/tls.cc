#include "server/gate/tls.h"

#include <openssl/pem.h>
#include <openssl/x509.h>

#include <memory>

#include "server/api/errors.h"
#include "server/base/text_file.h"

namespace forge::gate {
namespace {

// The first object that `read` finds in PEM text, or null. It never prompts for a pass phrase.
template <typename Object>
auto ParsePem(const std::string& pem, Object* (*read)(BIO*, Object**, pem_password_cb*, void*),
              void (*release)(Object*)) {
  const std::unique_ptr<BIO, int (*)(BIO*)> input(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  const auto no_pass_phrase = [](char*, int, int, void*) { return -1; };
  return std::unique_ptr<Object, void (*)(Object*)>(read(input.get(), nullptr, no_pass_phrase, nullptr), release);
}

auto ParseCertificate(const std::string& pem) { return ParsePem(pem, PEM_read_bio_X509, X509_free); }

}  // namespace

absl::StatusOr<TlsKeys> LoadTlsKeys(const TlsFiles& files) {
  TlsKeys keys;
  FORGE_ASSIGN_OR_RETURN(keys.certificate, ReadTextFile(files.certificate, "the TLS certificate"));
  FORGE_ASSIGN_OR_RETURN(keys.key, ReadTextFile(files.key, "the TLS key"));
  const auto certificate = ParseCertificate(keys.certificate);
  if (!certificate) return absl::InvalidArgumentError(files.certificate + " holds no PEM certificate");
  const auto key = ParsePem(keys.key, PEM_read_bio_PrivateKey, EVP_PKEY_free);
  if (!key) return absl::InvalidArgumentError(files.key + " holds no unencrypted PEM private key");
  if (X509_check_private_key(certificate.get(), key.get()) != 1) {
    return absl::InvalidArgumentError(files.key + " is not the key of " + files.certificate);
  }
  if (files.client_ca.empty()) return keys;

  FORGE_ASSIGN_OR_RETURN(keys.client_ca, ReadTextFile(files.client_ca, "the client CA"));
  if (!ParseCertificate(keys.client_ca))
    return absl::InvalidArgumentError(files.client_ca + " holds no PEM certificate");
  return keys;
}

}  // namespace forge::gate
