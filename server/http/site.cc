#include "server/http/site.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "server/api/errors.h"
#include "server/base/text.h"
#include "server/http/connect.h"

namespace forge::http {

std::string_view PageHtml();
std::string_view PageScript();
std::string_view PageStyle();

namespace {

constexpr char kPolicy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

struct Asset {
  std::string_view path;
  const char* type;
  std::string_view (*text)();
};
constexpr auto kAssets = std::to_array<Asset>({{"/", "text/html; charset=utf-8", PageHtml},
                                               {"/page.js", "text/javascript; charset=utf-8", PageScript},
                                               {"/page.css", "text/css; charset=utf-8", PageStyle}});

bool IsAddress(const std::string& host) {
  in6_addr address{};
  return host.starts_with('[') ? inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &address) == 1
                               : inet_pton(AF_INET, host.c_str(), &address) == 1;
}

absl::Status CheckOrigin(const Site& site, const Exchange& exchange) {
  const std::string authority = absl::AsciiStrToLower(std::string(exchange.header("Host")));
  const std::string host = HostOf(authority);
  const bool loopback = host == "localhost" || host == "127.0.0.1" || host == "[::1]";
  if (!loopback && std::ranges::count(site.hosts, host) == 0 && !(site.any_address && IsAddress(host))) {
    return Error(
        v1::ERROR_REASON_ACCESS_DENIED,
        fmt::format("the daemon does not go by the name {}; if it should, start it with --http-host", Quote(host)));
  }
  // A proxy may have taken TLS off, so either scheme will do.
  const std::string_view origin = exchange.header("Origin");
  if (origin.empty() || origin == "http://" + authority || origin == "https://" + authority) return absl::OkStatus();
  return Error(v1::ERROR_REASON_ACCESS_DENIED, fmt::format("a page from {} may not call the daemon", Quote(origin)));
}

bool HasSecret(const Site& site, const Exchange& exchange) {
  const std::string expected = "Bearer " + site.secret;
  const std::string_view given = exchange.header("Authorization");
  return site.secret.empty() ||
         (given.size() == expected.size() && CRYPTO_memcmp(given.data(), expected.data(), given.size()) == 0);
}

void ServeAsset(const Asset& asset, Exchange& exchange) {
  exchange.Respond({.headers = {{"Content-Type", asset.type},
                                {"Content-Security-Policy", kPolicy},
                                {"Cache-Control", "no-cache"},
                                {"Cross-Origin-Opener-Policy", "same-origin"},
                                {"Cross-Origin-Resource-Policy", "same-origin"},
                                {"Referrer-Policy", "same-origin"},
                                {"X-Content-Type-Options", "nosniff"}}},
                   asset.text());
}

}  // namespace

void Site::operator()(Exchange& exchange) const {
  if (const absl::Status foreign = CheckOrigin(*this, exchange); !foreign.ok()) return Refuse(exchange, foreign);
  const auto* asset = std::ranges::find(kAssets, exchange.path(), &Asset::path);
  if (asset != kAssets.end() && (exchange.method() == "GET" || exchange.method() == "HEAD"))
    return ServeAsset(*asset, exchange);
  if (!HasSecret(*this, exchange)) {
    return Refuse(exchange, Error(v1::ERROR_REASON_BAD_TOKEN,
                                  "this page needs its secret; `forge-client ui` gives a link that has it"));
  }
  if (const Route* route = FindRoute(exchange.path())) return ServeCall(*route, *engine, *gate, exchange);
  Refuse(exchange,
         absl::UnimplementedError("there is no such method; a path is like /forge.v1.BeliefService/AddBelief"), 404);
}

std::string HostOf(std::string_view authority) {
  const size_t colon = authority.ends_with(']') ? std::string_view::npos : authority.rfind(':');
  return absl::AsciiStrToLower(std::string(authority.substr(0, colon)));
}

}  // namespace forge::http
