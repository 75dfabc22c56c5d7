// The loops of speed/everyday/kernels.rs as a CUDA programmer would first write them: `int`
// indices, one thread for each element, and nvcc's default flags. A workload whose name ends in
// `:best` is what an expert would use instead.
//
//   nvcc -O3 -arch=native --extended-lambda cuda_everyday.cu -lcublas -o cuda_everyday
//   cuda_everyday [workload...]
//
// Prints `name median_microseconds checksum`. With no names it runs everything.

#include <cublas_v2.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cub/block/block_reduce.cuh>
#include <cub/device/device_histogram.cuh>
#include <set>
#include <string>
#include <vector>

using u8 = unsigned char;
using u32 = unsigned;
using u64 = unsigned long long;

// ---- Kernels ----

__device__ unsigned thread_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ unsigned thread_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

__host__ __device__ u32 mix(u32 x) {
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  return x ^ (x >> 16);
}

__global__ void sweep(const double *__restrict__ u, double *__restrict__ v, int n) {
  const int x = thread_x(), y = thread_y();
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  v[y * n + x] =
      0.25 * (u[y * n + x - 1] + u[y * n + x + 1] + u[(y - 1) * n + x] + u[(y + 1) * n + x]);
}

__global__ void force(double *__restrict__ u, const double *__restrict__ source, int step, int n) {
  int i = thread_x();
  if (i < n) u[i] = 0.5 * u[i] + source[i] * step;
}

__global__ void record(double *__restrict__ history, const double *__restrict__ source, int step,
                       int n) {
  int i = thread_x();
  if (i < n) history[step * n + i] = 2 * source[i];
}

__global__ void start_matrix(double *a, int n) {
  int k = thread_x();
  if (k < n * n) a[k] = k / n == k % n ? n : k % 13 / 13.0;
}

__global__ void invert_pivot(double *a, int k, int n) { a[k * n + k] = 1 / a[k * n + k]; }

__global__ void invert_row(double *a, int k, int n) {
  int j = thread_x();
  if (j < n && j != k) a[k * n + j] *= a[k * n + k];
}

__global__ void invert_rest(double *a, int k, int n) {
  const int j = thread_x(), i = thread_y();
  if (i < n && j < n && i != k && j != k) a[i * n + j] -= a[i * n + k] * a[k * n + j];
}

__global__ void invert_column(double *a, int k, int n) {
  int i = thread_x();
  if (i < n && i != k) a[i * n + k] *= -a[k * n + k];
}

__global__ void tridiagonal(const double *__restrict__ p, double *__restrict__ q, int n) {
  int i = thread_x();
  if (i < n) q[i] = 2.001 * p[i] - (i > 0 ? p[i - 1] : 0) - (i + 1 < n ? p[i + 1] : 0);
}

__global__ void axpby(double a, const double *__restrict__ x, double b, double *__restrict__ y,
                      int n) {
  int i = thread_x();
  if (i < n) y[i] = a * x[i] + b * y[i];
}

__global__ void stencil3(const double *__restrict__ u, double *__restrict__ v, int n) {
  const int x = thread_x(), y = thread_y(), z = blockIdx.z;
  if (x < 1 || y < 1 || z < 1 || x >= n - 1 || y >= n - 1 || z >= n - 1) return;
  int i = (z * n + y) * n + x;
  v[i] =
      0.4 * u[i] + 0.1 * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n]);
}

__global__ void lbm(const float *__restrict__ from, float *__restrict__ to, int n) {
  int i = thread_x(), cells = n * n;
  if (i >= cells) return;
  const int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  const float W[9] = {4.f / 9,  1.f / 9,  1.f / 9,  1.f / 9, 1.f / 9,
                      1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};
  int x = i % n, y = i / n;
  float f[9], rho = 0, ux = 0, uy = 0;
  for (int q = 0; q < 9; q++) {
    f[q] = from[q * cells + (y - CY[q] + n) % n * n + (x - CX[q] + n) % n];
    rho += f[q];
    ux += f[q] * CX[q];
    uy += f[q] * CY[q];
  }
  ux /= rho;
  uy /= rho;
  for (int q = 0; q < 9; q++) {
    float c = 3 * (CX[q] * ux + CY[q] * uy);
    to[q * cells + i] =
        f[q] + 1.2f * (W[q] * rho * (1 + c + 0.5f * c * c - 1.5f * (ux * ux + uy * uy)) - f[q]);
  }
}

__global__ void transpose(const float *__restrict__ a, float *__restrict__ b, int n) {
  const int x = thread_x(), y = thread_y();
  if (x < n && y < n) b[y * n + x] = a[x * n + y];
}

__global__ void mandelbrot(u32 *out, int n) {
  const int x = thread_x(), y = thread_y();
  if (x >= n || y >= n) return;
  float cr = 3.f * x / n - 2, ci = 3.f * y / n - 1.5f, r = 0, i = 0;
  int k = 0;
  while (k < 1000 && r * r + i * i <= 4) {
    float t = r * r - i * i + cr;
    i = 2 * r * i + ci;
    r = t;
    k++;
  }
  out[y * n + x] = k;
}

__global__ void histogram(const u8 *__restrict__ a, u32 *bins, int n) {
  __shared__ u32 own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = thread_x(); i < n; i += gridDim.x * 256) atomicAdd(&own[a[i]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void convolve(const float *__restrict__ a, const float *__restrict__ k,
                         float *__restrict__ b, int n, int r) {
  const int x = thread_x(), y = thread_y();
  if (x >= n || y >= n) return;
  float s = 0;
  for (int dy = 0; dy <= 2 * r; dy++)
    for (int dx = 0; dx <= 2 * r; dx++)
      s += k[dy * (2 * r + 1) + dx] *
           a[min(max(y + dy - r, 0), n - 1) * n + min(max(x + dx - r, 0), n - 1)];
  b[y * n + x] = s;
}

__global__ void softmax(const float *__restrict__ a, float *__restrict__ b, int n) {
  typedef cub::BlockReduce<float, 256> B;
  __shared__ B::TempStorage t;
  __shared__ float top, sum;
  a += blockIdx.x * n;
  b += blockIdx.x * n;
  float m = -3e38f, s = 0;
  for (int j = threadIdx.x; j < n; j += 256) m = fmaxf(m, a[j]);
  m = B(t).Reduce(m, [](float p, float q) { return fmaxf(p, q); });
  if (!threadIdx.x) top = m;
  __syncthreads();
  for (int j = threadIdx.x; j < n; j += 256) s += expf(a[j] - top);
  s = B(t).Sum(s);
  if (!threadIdx.x) sum = s;
  __syncthreads();
  for (int j = threadIdx.x; j < n; j += 256) b[j] = expf(a[j] - top) / sum;
}

__global__ void gemv_plain(const float *__restrict__ a, const float *__restrict__ x,
                           float *__restrict__ y, int n) {
  int i = thread_x();
  if (i >= n) return;
  float s = 0;
  for (int j = 0; j < n; j++) s += a[i * n + j] * x[j];
  y[i] = s;
}

__global__ void gemv_warp(const float *__restrict__ a, const float *__restrict__ x,
                          float *__restrict__ y, int n) {
  int i = thread_x() / 32;
  float s = 0;
  for (int j = threadIdx.x % 32; j < n; j += 32) s += a[i * n + j] * x[j];
  for (int d = 16; d; d /= 2) s += __shfl_down_sync(~0u, s, d);
  if (threadIdx.x % 32 == 0) y[i] = s;
}

__global__ void matmul(const float *__restrict__ a, const float *__restrict__ b,
                       float *__restrict__ c, int n) {
  const int x = thread_x(), y = thread_y();
  if (x >= n || y >= n) return;
  float s = 0;
  for (int k = 0; k < n; k++) s += a[y * n + k] * b[k * n + x];
  c[y * n + x] = s;
}

#define REPEATED(name, T, e)                                                        \
  __global__ void name(const float *__restrict__ a, float *__restrict__ b, int n) { \
    int i = thread_x();                                                             \
    if (i >= n) return;                                                             \
    T x = a[i];                                                                     \
    for (int k = 0; k < 16; k++) x = e;                                             \
    b[i] = x;                                                                       \
  }

REPEATED(sincos32, float, sinf(3 * x) + 0.1f * cosf(x));
REPEATED(sincos64, double, sin(0.9 * x) + 0.1 * cos(x));
REPEATED(explog32, float, expf(-x) + 0.1f * logf(x + 1));
REPEATED(powtanh32, float, tanhf(powf(x + 0.5f, 0.7f)));
REPEATED(powatan64, double, atan2(pow(x + 0.5, 0.7), 1.3));

__global__ void monte_carlo(double *sum) {
  u32 s = mix(thread_x() + 1);
  float price = 100;
  for (int k = 0; k < 64; k++) {
    s = mix(s + 0x9e3779b9u);
    float u = ((s >> 8) + 1) / 16777216.f;
    s = mix(s + 0x9e3779b9u);
    float v = (s >> 8) / 16777216.f;
    price *= expf(0.0001f + 0.02f * sqrtf(-2 * logf(u)) * cosf(6.2831855f * v));
  }
  typedef cub::BlockReduce<double, 256> B;
  __shared__ B::TempStorage t;
  double all = B(t).Sum((double)fmaxf(price - 100, 0));
  if (!threadIdx.x) atomicAdd(sum, all);
}

struct Particle {
  float at[3], speed[3], mass;
  u32 id;
};

__global__ void advance(Particle *all, int n, float dt) {
  int i = thread_x();
  if (i >= n) return;
  Particle &p = all[i];
  p.speed[1] -= 9.8f * dt / p.mass;
  for (int d = 0; d < 3; d++) p.at[d] += p.speed[d] * dt;
  p.id++;
}

__global__ void lennard_jones(const double3 *__restrict__ at, const u32 *__restrict__ near,
                              double3 *__restrict__ force, int n, int count) {
  int i = thread_x();
  if (i >= n) return;
  double3 f = {0, 0, 0}, me = at[i];
  for (int k = 0; k < count; k++) {
    double3 o = at[near[k * n + i]];
    double x = me.x - o.x, y = me.y - o.y, z = me.z - o.z,
           inverse = 1 / (x * x + y * y + z * z + 1), six = inverse * inverse * inverse,
           s = 48 * six * (six - 0.5) * inverse;
    f.x += s * x;
    f.y += s * y;
    f.z += s * z;
  }
  force[i] = f;
}

__global__ void gray(const u8 *__restrict__ p, u8 *__restrict__ o, int n) {
  int i = thread_x();
  if (i < n) o[i] = (77 * p[3 * i] + 150 * p[3 * i + 1] + 29 * p[3 * i + 2]) >> 8;
}

__global__ void brighten(const u8 *__restrict__ a, u8 *__restrict__ b, int n) {
  int i = thread_x();
  if (i < n) b[i] = min(a[i] + 40, 255);
}

__global__ void brighten16(const uint4 *__restrict__ a, uint4 *__restrict__ b, int n) {
  int i = thread_x();
  if (i >= n) return;
  uint4 v = a[i];
  u32 k = 0x28282828;
  b[i] = {__vaddus4(v.x, k), __vaddus4(v.y, k), __vaddus4(v.z, k), __vaddus4(v.w, k)};
}

template <int step>
__global__ void chain(const float *__restrict__ a, float *__restrict__ b, float *__restrict__ c,
                      int n) {
  int i = thread_x();
  if (i >= n) return;
  if (step & 1) b[i] = 2 * a[i] + 1;
  if (step & 2) c[i] = b[i] * a[i];
  if (step & 4) c[i] = fmaxf(c[i], 0.5f) + b[i];
}

__global__ void modular_power(const u32 *__restrict__ a, u32 *__restrict__ b, int n, u64 m) {
  int i = thread_x();
  if (i >= n) return;
  u64 base = a[i] % m, r = 1;
  for (int bit = 0; bit < 16; bit++) {
    if (0xb7e1 >> bit & 1) r = r * base % m;
    base = base * base % m;
  }
  b[i] = r;
}

// ---- Inputs and timing ----

// The shapes of launches.
#define OVER(n) unsigned(((n) + 255) / 256), 256
#define PLANE(n) dim3((n + 31) / 32, (n + 7) / 8), dim3(32, 8)

constexpr int kWarmups = 3, kRuns = 7;

// The arrays of the current workload.
static std::vector<void *> held;
static cublasHandle_t blas;

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(2);
}

__device__ float unit(size_t i, u32 seed) { return (mix(u32(i) ^ mix(seed)) >> 8) / 16777216.0f; }

template <class T, class F>
__global__ void fill(T *a, size_t n, F f) {
  size_t i = blockIdx.x * 256ull + threadIdx.x;
  if (i < n) a[i] = f(i);
}

template <class T, class F>
T *make(size_t n, F f) {
  T *a;
  check(cudaMalloc(&a, n * sizeof(T)));
  held.push_back(a);
  fill<<<OVER(n)>>>(a, n, f);
  return a;
}

template <class T>
T *units(size_t n, u32 seed) {
  return make<T>(n, [=] __device__(size_t i) { return T(unit(i, seed)); });
}

template <class T>
T *mixed(size_t n) {
  return make<T>(n, [] __device__(size_t i) { return T(mix(i)); });
}

template <class T, class F>
__global__ void weigh(const T *a, size_t n, F f, double *sum) {
  double own = 0;
  for (size_t i = thread_x(); i < n; i += gridDim.x * blockDim.x) own += f(a[i]) * (1 + i % 7);
  atomicAdd(sum, own);
}

// A sum of `f` over the elements, in which their order matters.
template <class T, class F>
double checksum(const T *a, size_t n, F f) {
  double *sum = make<double>(1, [] __device__(size_t) { return 0.0; }), result;
  weigh<<<256, 256>>>(a, n, f, sum);
  check(cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost));
  return result;
}

template <class T>
double checksum(const T *a, size_t n) {
  return checksum(a, n, [] __device__(T x) { return double(x); });
}

template <class F>
double median_us(F body) {
  std::vector<double> times;
  check(cudaDeviceSynchronize());
  for (int run = -kWarmups; run < kRuns; run++) {
    const auto start = std::chrono::steady_clock::now();
    body();
    check(cudaDeviceSynchronize());
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    if (run >= 0) times.push_back(time.count());
  }
  check(cudaGetLastError());
  std::sort(times.begin(), times.end());
  return times[kRuns / 2];
}

struct Result {
  double us, checksum;
};

// Times `body`, which writes the `n` elements of `out`.
template <class T, class F>
Result measure(const T *out, size_t n, F body) {
  const double us = median_us(body);
  return {us, checksum(out, n)};
}

// ---- Workloads ----

template <int n, bool as_graph>
Result time_loop() {
  double *u = units<double>(n * n, 1), *v = units<double>(n * n, 1);
  cudaStream_t stream;
  check(cudaStreamCreate(&stream));
  const auto steps = [&] {
    for (int k = 0; k < 500; k++) {
      sweep<<<PLANE(n), 0, stream>>>(u, v, n);
      sweep<<<PLANE(n), 0, stream>>>(v, u, n);
    }
  };
  if (!as_graph) return measure(u, n * n, steps);
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  check(cudaDeviceSynchronize());
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  steps();
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&executable, graph));
  return measure(u, n * n, [&] { cudaGraphLaunch(executable, stream); });
}

Result run_numbered() {
  const int n = 65536;
  double *u = units<double>(n, 1), *source = units<double>(n, 2);
  return measure(u, n, [&] {
    for (int step = 0; step < 1000; step++) force<<<OVER(n)>>>(u, source, step, n);
  });
}

Result run_indexed() {
  const int n = 65536;
  double *history = units<double>(1000 * n, 1), *source = units<double>(n, 2);
  return measure(history, 1000 * n, [&] {
    for (int step = 0; step < 1000; step++) record<<<OVER(n)>>>(history, source, step, n);
  });
}

// The pivot stays on the device, in a kernel of one thread.
Result run_invert() {
  const int n = 1024;
  double *a = units<double>(n * n, 1);
  start_matrix<<<OVER(n * n)>>>(a, n);
  return measure(a, n * n, [&] {
    for (int k = 0; k < n; k++) {
      invert_pivot<<<1, 1>>>(a, k, n);
      invert_row<<<OVER(n)>>>(a, k, n);
      invert_rest<<<PLANE(n)>>>(a, k, n);
      invert_column<<<OVER(n)>>>(a, k, n);
    }
  });
}

Result run_cg() {
  const int n = 65536;
  double *b = units<double>(n, 2), *x = units<double>(n, 2), *r = units<double>(n, 2),
         *p = units<double>(n, 2), *q = units<double>(n, 2);
  const auto dot = [&](double *left, double *right) {
    double sum;
    cublasDdot(blas, n, left, 1, right, 1, &sum);
    return sum;
  };
  return measure(x, n, [&] {
    axpby<<<OVER(n)>>>(0, b, 0, x, n);
    axpby<<<OVER(n)>>>(1, b, 0, r, n);
    axpby<<<OVER(n)>>>(1, b, 0, p, n);
    double rr = dot(r, r);
    for (int k = 0; k < 200; k++) {
      tridiagonal<<<OVER(n)>>>(p, q, n);
      const double alpha = rr / dot(p, q);
      axpby<<<OVER(n)>>>(alpha, p, 1, x, n);
      axpby<<<OVER(n)>>>(-alpha, q, 1, r, n);
      const double next = dot(r, r);
      axpby<<<OVER(n)>>>(1, r, next / rr, p, n);
      rr = next;
    }
  });
}

Result run_stencil3d() {
  const int n = 512, all = n * n * n;
  double *u = units<double>(all, 3), *v = units<double>(all, 3);
  return measure(v, all, [&] { stencil3<<<dim3(n / 32, n / 8, n), dim3(32, 8)>>>(u, v, n); });
}

Result run_lbm() {
  const int n = 4096, all = 9 * n * n;
  float *a = units<float>(all, 4), *b = units<float>(all, 4);
  return measure(b, all, [&] { lbm<<<OVER(n * n)>>>(a, b, n); });
}

template <bool best>
Result run_transpose() {
  const int n = 8192;
  const float one = 1, zero = 0;
  float *a = units<float>(n * n, 5), *b = units<float>(n * n, 5);
  return measure(b, n * n, [&] {
    if (best) cublasSgeam(blas, CUBLAS_OP_T, CUBLAS_OP_N, n, n, &one, a, n, &zero, b, n, b, n);
    else transpose<<<PLANE(n)>>>(a, b, n);
  });
}

Result run_mandelbrot() {
  const int n = 4096;
  u32 *a = mixed<u32>(n * n);
  return measure(a, n * n, [&] { mandelbrot<<<PLANE(n)>>>(a, n); });
}

template <bool best>
Result run_histogram() {
  const int n = 1 << 28;
  u8 *a = mixed<u8>(n);
  u32 *bins = mixed<u32>(256);
  check(cudaMemset(bins, 0, 256 * sizeof(u32)));
  if (!best) return measure(bins, 256, [&] { histogram<<<132 * 8, 256>>>(a, bins, n); });
  size_t bytes = 0;
  cub::DeviceHistogram::HistogramEven(nullptr, bytes, a, bins, 257, 0, 256, n);
  void *scratch = mixed<u8>(bytes + 1);
  const Result result = measure(bins, 256, [&] {
    cub::DeviceHistogram::HistogramEven(scratch, bytes, a, bins, 257, 0, 256, n);
  });
  // CUB clears the bins each time, and the loop adds to them.
  return {result.us, result.checksum * (kWarmups + kRuns)};
}

Result run_convolve() {
  const int n = 4096;
  float *a = units<float>(n * n, 6), *k = units<float>(49, 7), *b = units<float>(n * n, 6);
  return measure(b, n * n, [&] { convolve<<<PLANE(n)>>>(a, k, b, n, 3); });
}

Result run_softmax() {
  const int n = 4096, all = 4 * n * n;
  float *a = units<float>(all, 8), *b = units<float>(all, 8);
  return measure(b, all, [&] { softmax<<<4 * n, 256>>>(a, b, n); });
}

enum class Gemv { kPlain, kWarp, kBest };

template <Gemv way>
Result run_gemv() {
  const int n = 8192;
  const float one = 1, zero = 0;
  float *a = units<float>(n * n, 9), *x = units<float>(n, 10), *y = units<float>(n, 10);
  return measure(y, n, [&] {
    if (way == Gemv::kPlain) gemv_plain<<<n / 64, 64>>>(a, x, y, n);
    if (way == Gemv::kWarp) gemv_warp<<<OVER(32 * n)>>>(a, x, y, n);
    if (way == Gemv::kBest) cublasSgemv(blas, CUBLAS_OP_T, n, n, &one, a, n, x, 1, &zero, y, 1);
  });
}

template <bool best>
Result run_matmul() {
  const int n = 2048;
  const float one = 1, zero = 0;
  float *a = units<float>(n * n, 11), *b = units<float>(n * n, 12), *c = units<float>(n * n, 12);
  return measure(c, n * n, [&] {
    if (best) cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n);
    else matmul<<<PLANE(n)>>>(a, b, c, n);
  });
}

template <void (*kernel)(const float *, float *, int)>
Result run_repeated() {
  const int n = 1 << 24;
  float *a = units<float>(n, 13), *b = units<float>(n, 13);
  return measure(b, n, [&] { kernel<<<OVER(n)>>>(a, b, n); });
}

Result run_monte_carlo() {
  double *sum = units<double>(1, 0);
  return measure(sum, 1, [&] {
    cudaMemsetAsync(sum, 0, sizeof(double));
    monte_carlo<<<OVER(1 << 22)>>>(sum);
  });
}

Result run_particles() {
  const int n = 1 << 24;
  Particle *all = make<Particle>(n, [] __device__(size_t i) {
    const float at = unit(i, 14), speed = unit(i, 15);
    return Particle{{at, at, at}, {speed, speed, speed}, 1 + unit(i, 16), 0};
  });
  const double us = median_us([&] { advance<<<OVER(n)>>>(all, n, 0.01f); });
  return {us, checksum(all, n, [] __device__(Particle p) { return double(p.at[1]) + p.id; })};
}

Result run_lennard_jones() {
  const int n = 1 << 20;
  const auto place = [] __device__(size_t i) {
    return double3{unit(i, 17), unit(i, 18), unit(i, 19)};
  };
  double3 *at = make<double3>(n, place), *force = make<double3>(n, place);
  u32 *near =
      make<u32>(64ull * n, [=] __device__(size_t i) { return u32((i % n + mix(i) % 256) % n); });
  const double us = median_us([&] { lennard_jones<<<OVER(n)>>>(at, near, force, n, 64); });
  return {us, checksum(force, n, [] __device__(double3 f) { return fabs(f.x); })};
}

Result run_gray() {
  const int n = 1 << 27;
  u8 *a = mixed<u8>(3 * n), *b = mixed<u8>(n);
  return measure(b, n, [&] { gray<<<OVER(n)>>>(a, b, n); });
}

template <bool best>
Result run_brighten() {
  const int n = 1 << 28;
  u8 *a = mixed<u8>(n), *b = mixed<u8>(n);
  return measure(b, n, [&] {
    if (best) brighten16<<<OVER(n / 16)>>>((uint4 *)a, (uint4 *)b, n / 16);
    else brighten<<<OVER(n)>>>(a, b, n);
  });
}

template <bool best>
Result run_chain() {
  const int n = 1 << 26;
  float *a = units<float>(n, 20), *b = units<float>(n, 20), *c = units<float>(n, 20);
  return measure(c, n, [&] {
    if (best) {
      chain<7><<<OVER(n)>>>(a, b, c, n);
    } else {
      chain<1><<<OVER(n)>>>(a, b, c, n);
      chain<2><<<OVER(n)>>>(a, b, c, n);
      chain<4><<<OVER(n)>>>(a, b, c, n);
    }
  });
}

Result run_modular_power() {
  const int n = 1 << 24;
  u32 *a = mixed<u32>(n), *b = mixed<u32>(n);
  return measure(b, n, [&] { modular_power<<<OVER(n)>>>(a, b, n, 2013265921); });
}

static const std::pair<const char *, Result (*)()> workloads[] = {
    {"time_loop_256", time_loop<256, false>},
    {"time_loop_256:best", time_loop<256, true>},
    {"time_loop_1024", time_loop<1024, false>},
    {"time_loop_1024:best", time_loop<1024, true>},
    {"time_loop_numbered", run_numbered},
    {"time_loop_indexed", run_indexed},
    {"time_loop_invert", run_invert},
    {"cg_65536", run_cg},
    {"stencil3d", run_stencil3d},
    {"lbm", run_lbm},
    {"transpose", run_transpose<false>},
    {"transpose:best", run_transpose<true>},
    {"mandelbrot", run_mandelbrot},
    {"histogram", run_histogram<false>},
    {"histogram:best", run_histogram<true>},
    {"convolve", run_convolve},
    {"softmax", run_softmax},
    {"gemv_plain", run_gemv<Gemv::kPlain>},
    {"gemv_plain:best", run_gemv<Gemv::kBest>},
    {"gemv_teams", run_gemv<Gemv::kWarp>},
    {"matmul_plain", run_matmul<false>},
    {"matmul_plain:best", run_matmul<true>},
    {"sincos32", run_repeated<sincos32>},
    {"sincos64", run_repeated<sincos64>},
    {"explog32", run_repeated<explog32>},
    {"powtanh32", run_repeated<powtanh32>},
    {"powatan64", run_repeated<powatan64>},
    {"monte_carlo", run_monte_carlo},
    {"particles", run_particles},
    {"lennard_jones", run_lennard_jones},
    {"gray", run_gray},
    {"brighten", run_brighten<false>},
    {"brighten:best", run_brighten<true>},
    {"chain", run_chain<false>},
    {"chain:best", run_chain<true>},
    {"modular_power", run_modular_power},
};

int main(int argc, char **argv) {
  const std::set<std::string> chosen(argv + 1, argv + argc);
  cublasCreate(&blas);
  for (const auto &[name, run] : workloads) {
    if (!chosen.empty() && !chosen.count(std::string(name, strcspn(name, ":")))) continue;
    const Result result = run();
    printf("%s %.2f %.9e\n", name, result.us, result.checksum);
    for (void *array : held) check(cudaFree(array));
    held.clear();
  }
}
