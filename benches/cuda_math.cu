// Each of CUDA's math functions alone; speed/math.rs has the same workloads on the same inputs.
//
//   nvcc -O3 -arch=sm_90 cuda_math.cu -o cuda_math
//   cuda_math [--small] [workload...]
//
// Prints `name median_microseconds`, or `name FAILED` (exit status 1) for a wrong result.
// With no names it runs everything. It passes over names that it does not know.

#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <string>
#include <vector>

constexpr int kWarmups = 3, kRuns = 11, kBlock = 256;

static std::set<std::string> chosen;
static bool small_inputs = false;
static bool any_failed = false;

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(2);
}

// The sum of a function along a line, on which `x` rises and `y` falls.
template <class T, class F>
__host__ __device__ T walk(T x, T step, int steps) {
  T y = 2, sum = 0;
  for (int k = 0; k < steps; k++) {
    sum += F()(x, y);
    x += step;
    y -= step;
  }
  return sum;
}

template <class T, class F>
__global__ void walks(const T *__restrict__ starts, T *__restrict__ sums, T step, int steps) {
  const int i = blockIdx.x * kBlock + threadIdx.x;
  sums[i] = walk<T, F>(starts[i], step, steps);
}

template <class T, class F>
static void run(const char *name, double lo, double hi) {
  if (!chosen.empty() && !chosen.count(name)) return;
  const int n = 1 << (small_inputs ? 8 : 22), steps = 256;
  const T step = T(1) / 65536;
  std::vector<T> starts(n), sums(n);
  uint64_t seed = 1;
  for (T &x : starts) {
    seed = seed * 6364136223846793005ull + 1442695040888963407ull;
    x = T(lo + (hi - lo) * ((int(seed >> 41) + 0.5) / (1 << 23)));
  }
  T *in, *out;
  check(cudaMalloc(&in, n * sizeof(T)));
  check(cudaMalloc(&out, n * sizeof(T)));
  check(cudaMemcpy(in, starts.data(), n * sizeof(T), cudaMemcpyHostToDevice));
  std::vector<double> times;
  for (int i = -kWarmups; i < kRuns; i++) {
    const auto start = std::chrono::steady_clock::now();
    walks<T, F><<<n / kBlock, kBlock>>>(in, out, step, steps);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    if (i >= 0) times.push_back(time.count());
  }
  check(cudaMemcpy(sums.data(), out, n * sizeof(T), cudaMemcpyDeviceToHost));
  check(cudaFree(in));
  check(cudaFree(out));

  bool ok = true;
  for (int i = 0; i < 64; i++) {
    const double want = walk<T, F>(starts[i], step, steps);
    ok &= std::fabs(sums[i] - want) <= 1e-4 * (std::fabs(want) + steps);
  }
  std::sort(times.begin(), times.end());
  if (ok) printf("%s %.2f\n", name, times[kRuns / 2]);
  else printf("%s FAILED\n", name);
  any_failed |= !ok;
}

template <class T>
__host__ __device__ T sine_plus_cosine(T x) {
  T sine, cosine;
  if constexpr (sizeof(T) == 4) sincosf(x, &sine, &cosine);
  else sincos(x, &sine, &cosine);
  return sine + cosine;
}

// CUDA has no function for whole exponents that stays in the base's precision.
template <class T>
__host__ __device__ T whole_power(T base, int exponent) {
  T product = 1;
  for (unsigned bits = abs(exponent);; base *= base) {
    if (bits & 1) product *= base;
    if (!(bits >>= 1)) return exponent < 0 ? 1 / product : product;
  }
}

// Rust's name, the range of `x`, and the call.
#define FUNCTIONS(each)                       \
  each(exp, -20, 20, exp(x))                  \
  each(exp2, -20, 20, exp2(x))                \
  each(exp_m1, -4, 4, expm1(x))               \
  each(ln, 0.01, 20, log(x))                  \
  each(log2, 0.01, 20, log2(x))               \
  each(log10, 0.01, 20, log10(x))             \
  each(ln_1p, -0.9, 4, log1p(x))              \
  each(log, 0.01, 20, log(x) / log(y))        \
  each(powf, 0.01, 20, pow(x, y))             \
  each(powi, 0.5, 2, whole_power(x, int(4 * y))) \
  each(hypot, -20, 20, hypot(x, y))           \
  each(cbrt, -20, 20, cbrt(x))                \
  each(rem, -100, 100, fmod(x, y))            \
  each(sin, -20, 20, sin(x))                  \
  each(cos, -20, 20, cos(x))                  \
  each(tan, -20, 20, tan(x))                  \
  each(sin_cos, -20, 20, sine_plus_cosine(x)) \
  each(asin, -0.99, 0.99, asin(x))            \
  each(acos, -0.99, 0.99, acos(x))            \
  each(atan, -4, 4, atan(x))                  \
  each(atan2, -4, 4, atan2(y, x))             \
  each(sinh, -4, 4, sinh(x))                  \
  each(cosh, -4, 4, cosh(x))                  \
  each(tanh, -4, 4, tanh(x))                  \
  each(asinh, -20, 20, asinh(x))              \
  each(acosh, 1.01, 20, acosh(x))             \
  each(atanh, -0.99, 0.99, atanh(x))

#define DEFINE(name, lo, hi, call)                                    \
  struct name##_of {                                                  \
    template <class T>                                                \
    __host__ __device__ T operator()(T x, T y) const { return call; } \
  };
FUNCTIONS(DEFINE)

int main(int argc, char **argv) {
  chosen.insert(argv + 1, argv + argc);
  small_inputs = chosen.erase("--small");
#define RUN(name, lo, hi, call)                \
  run<float, name##_of>(#name "_f32", lo, hi); \
  run<double, name##_of>(#name "_f64", lo, hi);
  FUNCTIONS(RUN)
  return any_failed;
}
