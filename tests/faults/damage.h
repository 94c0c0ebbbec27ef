#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

// Damage to the files of a data folder that no log has open.
namespace forge::testing {

// The database's newest file whose name contains `part`: ".log", ".sst" or "MANIFEST".
std::filesystem::path NewestFile(const std::filesystem::path& data_folder, std::string_view part);

void FlipBits(const std::filesystem::path& file, uint64_t offset, uint8_t bits = 0x10);

// Removes bytes from the end. A write-ahead file ends before its padding.
void CutOff(const std::filesystem::path& file, uint64_t bytes);

// Writes over the bytes from `offset` on, which may lie past the end.
void Overwrite(const std::filesystem::path& file, uint64_t offset, std::string_view bytes);

}  // namespace forge::testing
