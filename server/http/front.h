// The daemon's HTTP side: where --http-listen says, or else on loopback once the page is asked for.
#pragma once

#include <memory>

#include "server/base/mutex.h"
#include "server/engine/engine.h"
#include "server/gate/gate.h"
#include "server/gate/listeners.h"
#include "server/http/listener.h"

namespace forge::http {

// Thread-safe. Shut the engine down before this goes, which ends the watches.
class Front {
 public:
  // All must outlive it.
  Front(session::Engine& engine, gate::Gate& gate, const gate::Options& options, const gate::Listeners& listeners)
      : engine_(engine), gate_(gate), options_(options), listeners_(listeners) {}

  absl::Status Start();
  absl::Status OpenPage(v1::OpenPageResponse* response);

 private:
  absl::Status StartPrivately() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  ListenerOptions OptionsFor(std::string address) const;

  session::Engine& engine_;
  gate::Gate& gate_;
  const gate::Options& options_;
  const gate::Listeners& listeners_;
  Mutex mutex_;
  v1::OpenPageResponse page_ ABSL_GUARDED_BY(mutex_);
  std::unique_ptr<Listener> listener_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace forge::http
