// A user's git repository, in which commands are typed.
#pragma once

#include "tests/cli/cli.h"

namespace forge::testing {

class ProjectTest : public ::testing::Test {
 protected:
  // ./check passes once the file `code` says "good", and sums up as pytest does.
  ProjectTest() {
    OutputOf(user_.Type(R"(
      git config --global user.name Tester; git config --global user.email tester@example.com
      git init --quiet --initial-branch main app; cd app
      echo bad >code
      printf '%s\n' '#!/bin/sh' 'grep -q good code && echo 3 passed in 0.01s && exit' \
                    'echo 1 failed, 2 passed in 0.01s; exit 1' >check
      chmod +x check; git add .; git commit --quiet --message first)"));
  }

  ProcessResult Try(const std::string& script) const {
    return user_.Type(R"(cd app; f() { forge-client "$@"; }; add() { f belief add --kind "$@"; }; )" + script);
  }
  // Expects success, and returns the output and the errors.
  std::string Say(const std::string& script) const { return OutputOf(Try("exec 2>&1; " + script)); }
  Json Belief(const std::string& id) const { return Json::parse(Say("f belief show --json " + id))["belief"]; }
  std::filesystem::path Path(const std::string& name) const { return user_.home() / "app" / name; }

  // A failing run, the fix `fix` with its expectation `hope`, and the run `proof` that confirms it.
  void FixTheBug() const {
    Say(R"(f run -- ./check || true; add hypothesis "The code is bad" --id cause
           add action "Mended the code" --id fix; add expectation "The check is green" --id hope --depends-on fix
           echo good >code; f run --id proof --tests hope -- ./check)");
  }

  NewUser user_;
};

}  // namespace forge::testing
