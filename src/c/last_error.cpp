#include <cstdio>
#include <new>

#include "call.hpp"

namespace {

// Not a string, whose allocation could throw while an exception is being reported.
thread_local char last_error[1024];

csl_status report(csl_status status, const char* message) noexcept {
  std::snprintf(last_error, sizeof(last_error), "%s", message);
  return status;
}

}  // namespace

csl_status csl::c::report_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return report(static_cast<csl_status>(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return report(CSL_OUT_OF_MEMORY, "csl: out of host memory");
  } catch (const std::exception& error) {
    return report(CSL_INTERNAL_ERROR, error.what());
  } catch (...) {
    return report(CSL_INTERNAL_ERROR, "csl: an unknown exception");
  }
}

const char* csl_last_error() { return last_error; }
