// CUB's algorithms; speed/chains.rs has the same workloads on the same inputs, as chains.
//
//   nvcc -O3 -arch=sm_90 cuda_chains.cu -o cuda_chains
//   cuda_chains [--small] [workload...]
//
// Prints `name median_microseconds`. With no names it runs everything. Each time includes the
// copy of a scalar result to the host, and no allocation.

#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cub/cub.cuh>
#include <set>
#include <string>
#include <vector>

constexpr int kWarmups = 3, kRuns = 21;

static std::set<std::string> chosen;

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(2);
}

template <class T>
static T *upload(const std::vector<T> &all) {
  T *device;
  check(cudaMalloc(&device, all.size() * sizeof(T)));
  check(cudaMemcpy(device, all.data(), all.size() * sizeof(T), cudaMemcpyHostToDevice));
  return device;
}

// Times `algorithm`, which takes CUB's temporary storage. `reset` runs before it, off the clock.
template <class Algorithm, class Reset>
static void run(const char *name, Algorithm algorithm, Reset reset) {
  if (!chosen.empty() && !chosen.count(name)) return;
  size_t bytes = 0;
  void *storage;
  check(algorithm(nullptr, bytes));
  check(cudaMalloc(&storage, bytes));
  std::vector<double> times;
  for (int i = -kWarmups; i < kRuns; i++) {
    reset();
    check(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    check(algorithm(storage, bytes));
    check(cudaDeviceSynchronize());
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    if (i >= 0) times.push_back(time.count());
  }
  check(cudaFree(storage));
  std::sort(times.begin(), times.end());
  printf("%s %.1f\n", name, times[kRuns / 2]);
}

struct IsOdd {
  __device__ bool operator()(uint32_t x) const { return x % 2 == 1; }
};

struct Compose {
  __device__ uint2 operator()(uint2 f, uint2 g) const { return {f.x * g.x, f.y * g.x + g.y}; }
};

struct Greater {
  __device__ bool operator()(uint32_t a, uint32_t b) const { return a > b; }
};

int main(int count, char **arguments) {
  chosen.insert(arguments + 1, arguments + count);
  const int n = 1 << (chosen.erase("--small") ? 12 : 26);
  std::vector<uint32_t> host(n);
  std::vector<uint2> host_pairs(n);
  uint64_t seed = 1;
  for (int i = 0; i < n; i++) {
    seed = seed * 6364136223846793005ull + 1;
    host[i] = uint32_t(seed >> 32);
    host_pairs[i] = {host[i] | 1, uint32_t(i)};
  }
  uint32_t *words = upload(host), *out = upload(host), *values = upload(host), *moved = upload(host);
  const uint2 *pairs = upload(host_pairs);
  // The device writes results straight to the host.
  uint2 *result;
  check(cudaMallocHost(&result, 2 * sizeof(uint2)));
  const auto nothing = [] {};
  const auto refill = [&] { check(cudaMemcpy(out, words, n * sizeof(uint32_t), cudaMemcpyDeviceToDevice)); };

  run("filter", [&](void *storage, size_t &bytes) {
    return cub::DeviceSelect::If(storage, bytes, words, out, &result->x, n, IsOdd());
  }, nothing);
  run("max_by_key", [&](void *storage, size_t &bytes) {
    return cub::DeviceReduce::ArgMax(storage, bytes, words, &result->x, (int64_t *)(result + 1), n);
  }, nothing);
  // CUB's reduction does not keep the order, so its result is not the chain's.
  run("reduce", [&](void *storage, size_t &bytes) {
    return cub::DeviceReduce::Reduce(storage, bytes, pairs, result, n, Compose(), uint2{1, 0});
  }, nothing);
  run("sort", [&](void *storage, size_t &bytes) {
    return cub::DeviceRadixSort::SortKeys(storage, bytes, words, out, n);
  }, nothing);
  run("sort_pairs", [&](void *storage, size_t &bytes) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, words, out, values, moved, n);
  }, nothing);
  run("sort_by", [&](void *storage, size_t &bytes) {
    return cub::DeviceMergeSort::StableSortKeys(storage, bytes, out, n, Greater());
  }, refill);
}
