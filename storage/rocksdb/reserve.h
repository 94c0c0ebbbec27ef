#pragma once

#include <filesystem>

// The reserve is a file of no content that holds some room on the disk. Once the disk is full, deleting a session
// takes a few writes, and giving up the reserve makes room for them.
namespace forge::storage {

// Grows the reserve towards its full size, as far as that leaves as much again free.
void FillReserve(const std::filesystem::path& folder);
void ReleaseReserve(const std::filesystem::path& folder);

// Whether the disk is so nearly full that deleted records should give back their room at once.
bool IsShortOfRoom(const std::filesystem::path& folder);

}  // namespace forge::storage
