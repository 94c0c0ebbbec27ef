#include "server/cluster/identity.h"

#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <memory>

namespace forge::cluster {
namespace {

template <typename T, auto Free>
using Owned = std::unique_ptr<T, decltype([](T* object) { Free(object); })>;

std::string TextOf(BIO* memory) {
  char* data = nullptr;
  const size_t size = BIO_get_mem_data(memory, &data);
  return {data, size};
}

// It is valid at any time, so that machines need not agree on that.
bool Describe(X509* certificate, X509_NAME* name, EVP_PKEY* key) {
  return X509_set_version(certificate, X509_VERSION_3) == 1 &&
         ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) == 1 &&
         ASN1_TIME_set_string_X509(X509_getm_notBefore(certificate), "19700102000000Z") == 1 &&
         ASN1_TIME_set_string_X509(X509_getm_notAfter(certificate), "99991231235959Z") == 1 &&
         X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, reinterpret_cast<const unsigned char*>(kPeerName), -1, -1,
                                    0) == 1 &&
         X509_set_subject_name(certificate, name) == 1 && X509_set_issuer_name(certificate, name) == 1 &&
         X509_set_pubkey(certificate, key) == 1;
}

}  // namespace

absl::StatusOr<storage::Member> NewIdentity() {
  const Owned<EVP_PKEY, EVP_PKEY_free> key(EVP_EC_gen("P-256"));
  const Owned<X509, X509_free> certificate(X509_new());
  const Owned<X509_NAME, X509_NAME_free> name(X509_NAME_new());
  const Owned<BIO, BIO_free> certificate_text(BIO_new(BIO_s_mem()));
  const Owned<BIO, BIO_free> key_text(BIO_new(BIO_s_mem()));
  const bool made = key && certificate && name && certificate_text && key_text &&
                    Describe(certificate.get(), name.get(), key.get()) &&
                    X509_sign(certificate.get(), key.get(), EVP_sha256()) > 0 &&
                    PEM_write_bio_X509(certificate_text.get(), certificate.get()) == 1 &&
                    PEM_write_bio_PrivateKey(key_text.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) == 1;
  if (!made) return absl::InternalError("OpenSSL cannot make a key for the connections between daemons");
  return storage::Member{.certificate = TextOf(certificate_text.get()), .key = TextOf(key_text.get())};
}

}  // namespace forge::cluster
