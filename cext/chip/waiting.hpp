// The standard library's ways of waiting, in a form that Cython can call.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <new>
#include <thread>

struct Condition {
    std::mutex mutex;
    std::condition_variable changed;

    // A chip starts as raw zeros, so no constructor has run.
    void construct() { new (this) Condition; }

    void wake_all() {
        std::lock_guard lock(mutex);
        changed.notify_all();
    }

    void sleep_while_equal(std::atomic<uint32_t>& value, uint32_t seen) {
        std::unique_lock lock(mutex);
        // A wait with no timeout needs a symbol that is missing from the older libstdc++ of many Python distributions.
        while (value == seen) changed.wait_for(lock, std::chrono::hours(1));
    }
};

// Returns whether the value is still the same.
inline bool spin_while_equal(std::atomic<uint32_t>& value, uint32_t seen, int microseconds) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(microseconds);
    while (value == seen && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
    return value == seen;
}

inline int64_t nanoseconds_now() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}
