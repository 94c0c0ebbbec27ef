// What to say to an assistant at each of its events.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "client/assistant/hosts.h"
#include "forge/v1/session_service.pb.h"

namespace forge::assistant {

struct Event {
  std::string name;
  std::string folder;
  std::string conversation;
  bool is_stop = false;
};

// Nothing for any input that wants no answer: another event, a stop that a hook has refused already, or no event at
// all.
std::optional<Event> ParseEvent(std::string_view json);

// The size of the briefing to ask for.
uint32_t BriefingTokens(const Event& event);

// The JSON to print, or nothing.
std::string Answer(const Host& host, const Event& event, const v1::GetSessionStatusResponse& status);

}  // namespace forge::assistant
