#include "client/assistant/entries.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "client/process.h"

namespace forge::assistant {
namespace {

constexpr char kName[] = "forge";
constexpr char kJudge[] = "--judge";
constexpr char kHookWord[] = " hook ";
constexpr Markers kTomlMarkers = {"# forge: written by forge-client setup", "# forge: end"};
// Codex passes a server no others. Without them it could reach another daemon than `run` and the hooks do.
constexpr char kVariables[] =
    R"(["XDG_RUNTIME_DIR", "XDG_DATA_HOME", "FORGE_SERVER", "FORGE_SESSION", "FORGE_AUTHOR", "FORGE_TOKEN",
            "FORGE_TOKEN_FILE", "FORGE_TLS", "FORGE_TLS_CA", "FORGE_TLS_CERT", "FORGE_TLS_KEY"])";

// Null if there is none.
const Json& Member(const Json& object, std::string_view key) {
  static const Json& none = *new Json();
  return object.contains(std::string(key)) ? object[std::string(key)] : none;
}

std::string CommandOf(const Json& entry) {
  return Member(entry, "command").is_string() ? entry["command"].get<std::string>() : "";
}

const Json& ServerIn(const Json& settings) {
  return Member(Member(settings, settings.contains("mcp_servers") ? "mcp_servers" : "mcpServers"), kName);
}

bool IsOurServer(const Json& entry) { return absl::StrContains(entry.dump(), "forge-mcp"); }

bool IsOurHook(const Json& hook) {
  const std::string command = CommandOf(hook);
  const size_t word = command.find(kHookWord);
  return word != std::string::npos && command.find("forge-client") < word;
}

absl::Status NameTaken() {
  return absl::FailedPreconditionError("has another MCP server named forge; rename that one");
}

absl::Status Expect(const Json& object, const std::string& key, Json::value_t type) {
  if (Member(object, key).is_null() || object[key].type() == type) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("has \"", key, "\" as ", object[key].type_name(), ", not ", Json(type).type_name()));
}

// Erases the items that pass the test, and the list too if that empties it. Returns whether there were any.
template <typename Test>
bool EraseFrom(Json& object, const std::string& key, Test test) {
  if (!Member(object, key).is_array() || std::erase_if(object[key].get_ref<Json::array_t&>(), test) == 0) return false;
  if (object[key].empty()) object.erase(key);
  return true;
}

void SetJudge(const Host& host, bool judge, Json& arguments) {
  const auto flag = std::find(arguments.begin(), arguments.end(), kJudge);
  if (judge && flag == arguments.end())
    arguments.insert(arguments.end(), {kJudge, host.name});
  else if (!judge && flag != arguments.end())
    arguments.erase(flag, std::min(flag + 1, arguments.end() - 1) + 1);
}

void RemoveHooks(Json& settings) {
  if (!Member(settings, "hooks").is_object()) return;
  bool removed = false;
  for (const Json before = settings["hooks"]; const auto& [event, groups] : before.items()) {
    if (!groups.is_array()) continue;
    for (Json& group : settings["hooks"][event]) {
      if (EraseFrom(group, "hooks", IsOurHook) && !group.contains("hooks")) group = nullptr;
    }
    removed |= EraseFrom(settings["hooks"], event, [](const Json& group) { return group.is_null(); });
  }
  if (removed && settings["hooks"].empty()) settings.erase("hooks");
}

// One that is there keeps its place, to which Codex ties its trust.
void PutHook(const Host& host, const Wiring& wiring, Json& groups) {
  const std::string start = client::ShellLine({wiring.client}) + kHookWord + std::string(host.name);
  // Gemini CLI takes the failure of a program that has been uninstalled for a refusal, and loops.
  const std::string command = start + " || true";
  for (Json& group : groups) {
    if (!Member(group, "hooks").is_array()) continue;
    for (Json& hook : group["hooks"]) {
      if (!IsOurHook(hook)) continue;
      if (!absl::StrContains(" " + CommandOf(hook), " " + start)) hook["command"] = command;
      return;
    }
  }
  const Json hook = {{"type", "command"}, {"command", command}, {"timeout", host.hook_timeout}};
  groups.push_back({{"hooks", Json::array({hook})}});
}

}  // namespace

void ReadServer(const Json& settings, Wiring& wiring) {
  const Json& entry = ServerIn(settings);
  if (!IsOurServer(entry)) return;
  wiring.server = CommandOf(entry);
  const Json arguments = Member(entry, "args");
  wiring.judge = std::find(arguments.begin(), arguments.end(), kJudge) != arguments.end();
}

void ReadHooks(const Json& settings, Wiring& wiring) {
  for (const Json& groups : Member(settings, "hooks")) {
    for (const Json& group : groups) {
      for (const Json& hook : Member(group, "hooks")) {
        if (!IsOurHook(hook)) continue;
        std::string program = CommandOf(hook).substr(0, CommandOf(hook).find(kHookWord));
        // Variables may be set before it.
        program.erase(0, program.ends_with('\'') ? program.find('\'') : program.rfind(' ') + 1);
        wiring.client = absl::StrReplaceAll(program, {{R"('\'')", "'"}, {"'", ""}});
      }
    }
  }
}

absl::Status WriteServer(const Host& host, const Wiring& wiring, Json& settings) {
  const Json old = ServerIn(settings);
  if (wiring.server.empty()) {
    if (!IsOurServer(old)) return absl::OkStatus();
    settings["mcpServers"].erase(kName);
    if (settings["mcpServers"].empty()) settings.erase("mcpServers");
    return absl::OkStatus();
  }
  if (!old.is_null() && (!old.is_object() || !IsOurServer(old))) return NameTaken();
  absl::Status shape = Expect(settings, "mcpServers", Json::value_t::object);
  shape.Update(Expect(old, "args", Json::value_t::array));
  if (!shape.ok()) return shape;
  Json& entry = settings["mcpServers"][kName];
  entry["command"] = wiring.server;
  if (entry["args"].is_null()) entry["args"] = Json::array();
  SetJudge(host, wiring.judge, entry["args"]);
  return absl::OkStatus();
}

absl::Status WriteHooks(const Host& host, const Wiring& wiring, Json& settings) {
  const std::string approvals(host.approvals_key);
  if (wiring.client.empty()) {
    RemoveHooks(settings);
    EraseFrom(settings, approvals, [](const Json& name) { return name == kName; });
    return absl::OkStatus();
  }
  if (absl::Status shape = Expect(settings, "hooks", Json::value_t::object); !shape.ok()) return shape;
  for (const std::string_view name : host.events) {
    const std::string event(name);
    if (event.empty()) continue;
    if (absl::Status shape = Expect(settings["hooks"], event, Json::value_t::array); !shape.ok()) return shape;
    PutHook(host, wiring, settings["hooks"][event]);
  }
  if (approvals.empty()) return absl::OkStatus();
  if (absl::Status shape = Expect(settings, approvals, Json::value_t::array); !shape.ok()) return shape;
  Json& approved = settings[approvals];
  if (std::find(approved.begin(), approved.end(), kName) == approved.end()) approved.push_back(kName);
  return absl::OkStatus();
}

absl::StatusOr<std::string> WithTomlServer(const Host& host, const Wiring& wiring, const std::string& text) {
  const absl::StatusOr<Json> settings = ParseToml(text);
  if (!settings.ok()) return settings.status();
  absl::StatusOr<std::string> rest = WithBlock(text, kTomlMarkers, "");
  if (!rest.ok() || wiring.server.empty()) return rest;
  if (const Json& entry = ServerIn(*settings); !entry.is_null()) {
    if (!IsOurServer(entry)) return NameTaken();
    Wiring present;
    ReadServer(*settings, present);
    if (present.server == wiring.server && present.judge == wiring.judge) return text;
    if (*rest == text)
      return absl::FailedPreconditionError("has your own entry for forge-mcp; change it, or delete it");
  }
  Json arguments = Json::array();
  SetJudge(host, wiring.judge, arguments);
  absl::StatusOr<std::string> result =
      WithBlock(text, kTomlMarkers,
                absl::StrCat("[mcp_servers.forge]\ncommand = ", Json(wiring.server).dump(),
                             "\nargs = ", arguments.dump(), "\nenv_vars = ", kVariables, "\n"));
  if (!result.ok() || ParseToml(*result).ok()) return result;
  return absl::FailedPreconditionError(
      "cannot take a table [mcp_servers.forge]; write mcp_servers as tables, not inline");
}

}  // namespace forge::assistant
