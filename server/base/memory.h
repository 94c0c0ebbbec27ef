#pragma once

#include <cstddef>

namespace forge {

// What one of Abseil's flat hash tables takes, without what its entries point to.
template <typename Table>
size_t TableBytes(const Table& table) {
  return table.capacity() * (sizeof(typename Table::value_type) + 1);
}

}  // namespace forge
