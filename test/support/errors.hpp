#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <functional>
#include <string>

#include "csl/values/error.hpp"

namespace test {

/// Checks that `call` throws an Error with this code, whose message holds `words`.
inline void check_error(csl::ErrorCode code, const std::string& words,
                        const std::function<void()>& call) {
  try {
    call();
    FAIL_CHECK("no error that says: " << words);
  } catch (const csl::Error& error) {
    CHECK_THAT(error.what(), Catch::Matchers::ContainsSubstring(words));
    CHECK(error.code() == code);
  }
}

}  // namespace test
