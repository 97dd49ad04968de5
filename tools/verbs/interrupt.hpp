// Turns signals into a request to stop, so that training can save before it exits.
#pragma once

#include <atomic>
#include <csignal>
#include <ctime>

namespace hades::cli {

/// SIGINT and SIGTERM cancel a run. SIGUSR1, which mpirun passes on without killing the ranks after
/// it, asks it to finish now.
class Interrupt {
 public:
  /// From now on.
  static void listen() {
    for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) {
      std::signal(signal, note);
    }
  }

  [[nodiscard]] static bool requested() { return first_time != 0; }

  /// The signal that cancelled the run, or 0.
  [[nodiscard]] static int cancelled_by() { return cancelling_signal; }

 private:
  /// A second Ctrl-C ends the program at once. One that follows within two seconds is taken for the
  /// same request, since wrappers often send it to both the process and its group.
  static void note(int signal) {
    const std::time_t now = std::time(nullptr);
    if (signal != SIGUSR1) {
      cancelling_signal = signal;
    }
    if (first_time == 0) {
      first_time = now;
    } else if (signal == SIGINT && now - first_time >= 2) {
      std::signal(SIGINT, SIG_DFL);
      std::raise(SIGINT);
    }
  }

  static inline std::atomic<std::time_t> first_time = 0;
  static inline std::atomic<int> cancelling_signal = 0;
};

}  // namespace hades::cli
