#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "forge/v1/belief.pb.h"

namespace forge::run {

// Counts the test cases in JUnit XML files, and in the *.xml of folders. A file from before `since` tells of another
// run and is passed over; it is an error if all are.
absl::StatusOr<v1::Run::Tests> ReadJUnit(const std::vector<std::string>& paths, std::filesystem::file_time_type since);

}  // namespace forge::run
