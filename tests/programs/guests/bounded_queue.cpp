// Threads, condition variables, and exceptions that cross both frames and threads.
#include <condition_variable>
#include <cstdio>
#include <deque>
#include <future>
#include <stdexcept>

namespace {

class Queue {
 public:
  void put(int value) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return values_.size() < 4; });
    values_.push_back(value);
    changed_.notify_all();
  }

  int take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !values_.empty(); });
    const int value = values_.front();
    values_.pop_front();
    changed_.notify_all();
    return value;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<int> values_;
};

int checked_square(int value) {
  if (value % 7 == 0) throw std::domain_error("a multiple of seven");
  return value * value;
}

long consume(Queue& queue) {
  long sum = 0;
  for (int value = queue.take(); value != 0; value = queue.take()) {
    try {
      sum += checked_square(value);
    } catch (const std::domain_error&) {
      --sum;
    }
  }
  return sum;
}

}  // namespace

int main() {
  Queue queue;
  auto first = std::async(std::launch::async, consume, std::ref(queue));
  auto second = std::async(std::launch::async, consume, std::ref(queue));
  for (int value = 300; value >= -1; --value) queue.put(std::max(value, 0));
  std::printf("%ld\n", first.get() + second.get());
  try {
    return std::async(std::launch::async, checked_square, 49).get();
  } catch (const std::exception& error) {
    std::puts(error.what());
    return 3;
  }
}
