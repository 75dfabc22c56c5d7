// Hand-written CUDA baselines; speed/ has the same workloads on the same inputs.
//
//   nvcc -O3 -arch=sm_90 cuda_baseline.cu -o cuda_baseline
//   cuda_baseline [--small] [workload...]
//
// Prints `name median_microseconds`, or `name FAILED` (exit status 1) for a wrong result.
// With no names it runs everything but the sweep, and the critical workloads, which might hang.
// All sizes are powers of two that the launch shapes divide, so the kernels have no tail handling.

#include <cuda_runtime.h>
#include <thrust/iterator/counting_iterator.h>
#include <time.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cuda/atomic>
#include <cuda/std/functional>
#include <string>
#include <vector>

// ---- Harness ----

#define CHECK(call) check_status((call), __LINE__)

static void check_status(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(status));
  exit(2);
}

static void wait_for_device() {
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
}

static bool small_inputs = false;
static bool any_failed = false;

static int pow2(int full, int small) { return 1 << (small_inputs ? small : full); }

static double now_us() {
  timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e6 + t.tv_nsec * 1e-3;
}

// The start-up clock begins before any library's constructors.
static double process_start_us;
static void note_process_start() { process_start_us = now_us(); }
__attribute__((section(".preinit_array"), used)) static void (*preinit)() = note_process_start;

constexpr int kWarmups = 3, kSlowRuns = 5, kRuns = 51, kTinyRuns = 1001;
constexpr int kBlock = 256;

// Median time of `body` and the wait for it; `reset` runs before each call, off the clock.
template <class Body, class Reset>
static double median_us(int runs, Body body, Reset reset) {
  std::vector<double> times;
  for (int i = -kWarmups; i < runs; i++) {
    reset();
    wait_for_device();
    const double start = now_us();
    body();
    wait_for_device();
    const double elapsed = now_us() - start;
    if (i >= 0) times.push_back(elapsed);
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

template <class Body>
static double median_us(int runs, Body body) {
  return median_us(runs, body, [] {});
}

static void report(const char *name, double value, bool ok) {
  if (ok) printf("%s %.2f\n", name, value);
  else printf("%s FAILED\n", name);
  fflush(stdout);
  any_failed |= !ok;
}

static bool within(double got, double want, double tolerance) {
  return std::fabs(got - want) <= tolerance;  // false for NaN
}

// Uniform in (lo, hi), from the top 23 bits of a 64-bit linear congruential generator.
template <class T>
static std::vector<T> random_vector(size_t n, uint64_t seed, double lo, double hi) {
  std::vector<T> v(n);
  for (T &x : v) {
    seed = seed * 6364136223846793005ull + 1442695040888963407ull;
    x = T(lo + (hi - lo) * ((int(seed >> 41) + 0.5) / (1 << 23)));
  }
  return v;
}

template <class T>
struct Device {
  T *p;
  size_t n;
  explicit Device(size_t count) : n(count) { CHECK(cudaMalloc(&p, n * sizeof(T))); }
  explicit Device(const std::vector<T> &v) : Device(v.size()) { upload(v.data()); }
  Device(const Device &) = delete;
  ~Device() { CHECK(cudaFree(p)); }
  void clear() { CHECK(cudaMemset(p, 0, n * sizeof(T))); }
  void upload(const T *src) { CHECK(cudaMemcpy(p, src, n * sizeof(T), cudaMemcpyHostToDevice)); }
  void download(T *dst) { CHECK(cudaMemcpy(dst, p, n * sizeof(T), cudaMemcpyDeviceToHost)); }
  std::vector<T> to_host() {
    std::vector<T> v(n);
    download(v.data());
    return v;
  }
};

template <class T>
struct Pinned {
  T *p;
  explicit Pinned(const std::vector<T> &v) {
    CHECK(cudaMallocHost(&p, v.size() * sizeof(T)));
    std::copy(v.begin(), v.end(), p);
  }
  Pinned(const Pinned &) = delete;
  ~Pinned() { CHECK(cudaFreeHost(p)); }
};

struct Stream {
  cudaStream_t s;
  Stream() { CHECK(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking)); }
  Stream(const Stream &) = delete;
  ~Stream() { CHECK(cudaStreamDestroy(s)); }
};

__device__ inline int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// ---- Streaming: two doubles a thread, so that every access is 16 bytes ----

static double2 *pairs(double *p) { return reinterpret_cast<double2 *>(p); }

__global__ void triad_kernel(double2 *__restrict__ a, const double2 *__restrict__ b,
                             const double2 *__restrict__ c, double s) {
  const int i = thread_index();
  const double2 x = b[i], y = c[i];
  a[i] = make_double2(x.x + s * y.x, x.y + s * y.y);
}

static void triad(const char *name, int n, int runs) {
  const double s = 3.25;
  const auto b = random_vector<double>(n, 1, 1, 2), c = random_vector<double>(n, 2, 1, 2);
  Device<double> da(n), db(b), dc(c);
  da.clear();
  const double us = median_us(runs, [&] {
    triad_kernel<<<n / 2 / kBlock, kBlock>>>(pairs(da.p), pairs(db.p), pairs(dc.p), s);
  });
  const auto a = da.to_host();
  bool ok = true;
  for (int i = 0; i < n; i++) ok &= within(a[i], b[i] + s * c[i], 1e-14);
  report(name, us, ok);
}

struct PairProduct {
  const double2 *a, *b;
  __host__ __device__ double operator()(int i) const {
    const double2 x = a[i], y = b[i];
    return x.x * y.x + x.y * y.y;
  }
};

static void dot(const char *name, int n, int runs) {
  const auto a = random_vector<double>(n, 1, 1, 2), b = random_vector<double>(n, 2, 1, 2);
  Device<double> da(a), db(b);
  Pinned<double> got(std::vector<double>(1));  // The device writes the result straight to the host.
  size_t bytes = 0;
  const auto reduce = [&](void *scratch) {
    CHECK(cub::DeviceReduce::TransformReduce(scratch, bytes, thrust::counting_iterator<int>(0),
                                             got.p, n / 2, cuda::std::plus<double>(),
                                             PairProduct{pairs(da.p), pairs(db.p)}, 0.0));
  };
  reduce(nullptr);
  Device<char> scratch(bytes);
  const double us = median_us(runs, [&] { reduce(scratch.p); });
  long double want = 0;
  for (int i = 0; i < n; i++) want += a[i] * b[i];
  report(name, us, within(*got.p, want, 1e-10 * want));
}

// Reports triad_N and dot_N for 2^N elements.
static void sweep(const char *) {
  for (int bits = 10; bits <= (small_inputs ? 16 : 30); bits += 2) {
    triad(("triad_" + std::to_string(bits)).c_str(), 1 << bits, kRuns);
    dot(("dot_" + std::to_string(bits)).c_str(), 1 << bits, kRuns);
  }
}

__global__ void add_kernel(double2 *__restrict__ c, const double2 *__restrict__ a,
                           const double2 *__restrict__ b) {
  const int i = thread_index();
  const double2 x = a[i], y = b[i];
  c[i] = make_double2(x.x + y.x, x.y + y.y);
}

static void vecadd_mapped(const char *name) {
  const int n = pow2(27, 16);
  const auto a = random_vector<double>(n, 1, 1, 2), b = random_vector<double>(n, 2, 1, 2);
  std::vector<double> c(n);
  const double us = median_us(kSlowRuns, [&] {
    Device<double> da(a), db(b), dc(n);
    add_kernel<<<n / 2 / kBlock, kBlock>>>(pairs(dc.p), pairs(da.p), pairs(db.p));
    dc.download(c.data());
  });
  bool ok = true;
  for (int i = 0; i < n; i++) ok &= c[i] == a[i] + b[i];
  report(name, us, ok);
}

static void vecadd_pinned(const char *name) {
  const int n = pow2(27, 16), chunks = 64, chunk = n / chunks;
  const size_t bytes = chunk * sizeof(double);
  Pinned<double> a(random_vector<double>(n, 1, 1, 2)), b(random_vector<double>(n, 2, 1, 2));
  Pinned<double> c(std::vector<double>(n, 0.0));
  Device<double> da(n), db(n), dc(n);
  Stream streams[4];
  const double us = median_us(21, [&] {
    for (int k = 0; k < chunks; k++) {
      const cudaStream_t s = streams[k % 4].s;
      const int at = k * chunk;
      CHECK(cudaMemcpyAsync(da.p + at, a.p + at, bytes, cudaMemcpyHostToDevice, s));
      CHECK(cudaMemcpyAsync(db.p + at, b.p + at, bytes, cudaMemcpyHostToDevice, s));
      add_kernel<<<chunk / 2 / kBlock, kBlock, 0, s>>>(pairs(dc.p + at), pairs(da.p + at),
                                                       pairs(db.p + at));
      CHECK(cudaMemcpyAsync(c.p + at, dc.p + at, bytes, cudaMemcpyDeviceToHost, s));
    }
  });
  bool ok = true;
  for (int i = 0; i < n; i++) ok &= c.p[i] == a.p[i] + b.p[i];
  report(name, us, ok);
}

__global__ void increment_kernel(int *p) { *p += 1; }

static void launch(const char *name) {
  Device<int> count(std::vector<int>{7});
  const double us = median_us(kTinyRuns, [&] { increment_kernel<<<1, 1>>>(count.p); });
  report(name, us, count.to_host()[0] == 7 + kWarmups + kTinyRuns);
}

// ---- Voxel grid ----

struct Cell {
  double mean[3];
  int count;
};
constexpr int kGrid = 16, kCells = kGrid * kGrid * kGrid;

__host__ __device__ inline int cell_of(float x, float y, float z) {
  return (int(z * kGrid) * kGrid + int(y * kGrid)) * kGrid + int(x * kGrid);
}

__device__ inline void add_to_cell(Cell &cell, double x, double y, double z, int count) {
  atomicAdd(&cell.mean[0], x);
  atomicAdd(&cell.mean[1], y);
  atomicAdd(&cell.mean[2], z);
  atomicAdd(&cell.count, count);
}

__global__ void voxel_kernel(Cell *cells, const float *__restrict__ p) {
  const int i = thread_index();
  const float x = p[3 * i], y = p[3 * i + 1], z = p[3 * i + 2];
  add_to_cell(cells[cell_of(x, y, z)], x, y, z, 1);
}

// One block on each SM fills a private grid in shared memory, then merges it.
__global__ void __launch_bounds__(1024)
    voxel_shared_kernel(Cell *cells, const float *__restrict__ p, int n) {
  extern __shared__ double sums[];  // One array a field, which spreads the cells over the banks.
  double *sx = sums, *sy = sx + kCells, *sz = sy + kCells;
  int *count = reinterpret_cast<int *>(sz + kCells);
  for (int c = threadIdx.x; c < kCells; c += blockDim.x) sx[c] = sy[c] = sz[c] = 0, count[c] = 0;
  __syncthreads();
  for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) {
    const float x = p[3 * i], y = p[3 * i + 1], z = p[3 * i + 2];
    const int c = cell_of(x, y, z);
    atomicAdd(&sx[c], double(x));
    atomicAdd(&sy[c], double(y));
    atomicAdd(&sz[c], double(z));
    atomicAdd(&count[c], 1);
  }
  __syncthreads();
  for (int c = threadIdx.x; c < kCells; c += blockDim.x)
    add_to_cell(cells[c], sx[c], sy[c], sz[c], count[c]);
}

static void voxel(const char *name, bool privatised) {
  const int n = pow2(24, 14), shared_bytes = kCells * (3 * sizeof(double) + sizeof(int));
  const auto p = random_vector<float>(3 * n, 3, 0, 1);
  Device<float> points(p);
  Device<Cell> cells(kCells);
  int sms;
  CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
  CHECK(cudaFuncSetAttribute(voxel_shared_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             shared_bytes));
  const auto accumulate = [&] {
    if (privatised) voxel_shared_kernel<<<sms, 1024, shared_bytes>>>(cells.p, points.p, n);
    else voxel_kernel<<<n / kBlock, kBlock>>>(cells.p, points.p);
  };
  const double us = median_us(kRuns, accumulate, [&] { cells.clear(); });

  std::vector<Cell> got = cells.to_host(), want(kCells);
  for (int i = 0; i < n; i++) {
    Cell &cell = want[cell_of(p[3 * i], p[3 * i + 1], p[3 * i + 2])];
    for (int k = 0; k < 3; k++) cell.mean[k] += p[3 * i + k];
    cell.count++;
  }
  bool ok = true;  // The inputs are multiples of 2^-24, so the sums are exact in any order.
  for (int c = 0; c < kCells; c++)
    ok &= got[c].count == want[c].count && std::equal(got[c].mean, got[c].mean + 3, want[c].mean);
  report(name, us, ok);
}

// ---- Stencil ----

constexpr int kStencilRows = 4, kStencilBlock = 128;

// A thread takes a patch 4 wide and kStencilRows high. Edge cells keep their input value.
__global__ void stencil_kernel(float *__restrict__ out, const float *__restrict__ in, int n) {
  const int x = 4 * thread_index(), top = blockIdx.y * kStencilRows;
  float4 row[kStencilRows + 2];
#pragma unroll
  for (int k = 0; k < kStencilRows + 2; k++)
    row[k] = *reinterpret_cast<const float4 *>(in + min(max(top + k - 1, 0), n - 1) * n + x);
#pragma unroll
  for (int k = 0; k < kStencilRows; k++) {
    const int y = top + k, i = y * n + x;
    const float4 up = row[k], c = row[k + 1], down = row[k + 2];
    float4 r = c;
    if (y > 0 && y < n - 1) {
      if (x > 0) r.x = 0.2f * (c.x + in[i - 1] + c.y + up.x + down.x);
      r.y = 0.2f * (c.y + c.x + c.z + up.y + down.y);
      r.z = 0.2f * (c.z + c.y + c.w + up.z + down.z);
      if (x + 4 < n) r.w = 0.2f * (c.w + c.z + in[i + 4] + up.w + down.w);
    }
    *reinterpret_cast<float4 *>(out + i) = r;
  }
}

static void stencil(const char *name) {
  const int n = pow2(13, 9);
  const auto in = random_vector<float>(n * n, 4, 1, 2);
  Device<float> din(in), dout(in);
  const dim3 grid(n / 4 / kStencilBlock, n / kStencilRows);
  const double us =
      median_us(kRuns, [&] { stencil_kernel<<<grid, kStencilBlock>>>(dout.p, din.p, n); });
  const auto out = dout.to_host();
  bool ok = true;
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      const int i = y * n + x;
      const bool edge = x == 0 || y == 0 || x == n - 1 || y == n - 1;
      const float want =
          edge ? in[i] : 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
      ok &= within(out[i], want, 1e-6);
    }
  report(name, us, ok);
}

// ---- N-body ----

constexpr float kSoftening = 1e-3f;
constexpr int kTile = 1024, kSlices = 4, kNbodyBlock = 32 * kSlices;

// A thread a body would leave the GPU mostly empty, so a block takes 32 bodies and each of its
// warps sums one slice of every tile. w is the mass.
template <bool UseRsqrt>
__global__ void __launch_bounds__(kNbodyBlock, 8)
    nbody_kernel(float4 *__restrict__ acc, const float4 *__restrict__ body, int n) {
  __shared__ float4 tile[kTile];
  const int lane = threadIdx.x % 32, slice = threadIdx.x / 32, i = blockIdx.x * 32 + lane;
  const float4 me = body[i];
  float ax = 0, ay = 0, az = 0;
  for (int base = 0; base < n; base += kTile) {
    for (int j = threadIdx.x; j < kTile; j += kNbodyBlock) tile[j] = body[base + j];
    __syncthreads();
#pragma unroll 8
    for (int j = 0; j < kTile / kSlices; j++) {
      const float4 other = tile[slice * (kTile / kSlices) + j];
      const float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
      const float d2 = kSoftening + dx * dx + dy * dy + dz * dz;
      const float inv = UseRsqrt ? rsqrtf(d2) : 1.0f / sqrtf(d2);
      const float f = other.w * inv * inv * inv;
      ax += f * dx, ay += f * dy, az += f * dz;
    }
    __syncthreads();
  }
  tile[threadIdx.x] = make_float4(ax, ay, az, 0);
  __syncthreads();
  if (slice > 0) return;
  for (int s = 1; s < kSlices; s++) {
    const float4 part = tile[s * 32 + lane];
    ax += part.x, ay += part.y, az += part.z;
  }
  acc[i] = make_float4(ax, ay, az, 0);
}

template <bool UseRsqrt>
static void nbody(const char *name) {
  const int n = pow2(15, 10);
  const auto r = random_vector<float>(4 * n, 5, 0, 1);
  std::vector<float4> body(n);
  for (int i = 0; i < n; i++) body[i] = {r[4 * i], r[4 * i + 1], r[4 * i + 2], r[4 * i + 3]};
  Device<float4> dbody(body), dacc(n);
  dacc.clear();
  const double us = median_us(
      kRuns, [&] { nbody_kernel<UseRsqrt><<<n / 32, kNbodyBlock>>>(dacc.p, dbody.p, n); });
  const auto acc = dacc.to_host();
  bool ok = true;
  for (int i = n - 1; i >= 0; i -= 61) {
    double ax = 0, ay = 0, az = 0, scale = 0;
    for (const float4 &other : body) {
      const double dx = other.x - body[i].x, dy = other.y - body[i].y, dz = other.z - body[i].z;
      const double d2 = kSoftening + dx * dx + dy * dy + dz * dz;
      const double f = other.w / (d2 * std::sqrt(d2));
      ax += f * dx, ay += f * dy, az += f * dz, scale += other.w / d2;
    }
    const double tol = 1e-4 * scale;
    ok &= within(acc[i].x, ax, tol) && within(acc[i].y, ay, tol) && within(acc[i].z, az, tol);
  }
  report(name, us, ok);
}

// ---- Black-Scholes ----

struct Prices {
  double call, put;
};

__host__ __device__ inline Prices price(double spot, double strike, double years) {
  constexpr double rate = 0.02, vol = 0.30;
  const double spread = vol * sqrt(years);
  const double d1 = (log(spot / strike) + (rate + 0.5 * vol * vol) * years) / spread;
  const double n1 = 0.5 + 0.5 * erf(d1 * M_SQRT1_2);
  const double n2 = 0.5 + 0.5 * erf((d1 - spread) * M_SQRT1_2);
  const double discounted = strike * exp(-rate * years);
  const double call = spot * n1 - discounted * n2;
  return {call, call - spot + discounted};
}

__global__ void black_scholes_kernel(double2 *__restrict__ call, double2 *__restrict__ put,
                                     const double2 *__restrict__ spot,
                                     const double2 *__restrict__ strike,
                                     const double2 *__restrict__ years) {
  const int i = thread_index();
  const double2 s = spot[i], k = strike[i], t = years[i];
  const Prices a = price(s.x, k.x, t.x), b = price(s.y, k.y, t.y);
  call[i] = make_double2(a.call, b.call);
  put[i] = make_double2(a.put, b.put);
}

static void black_scholes(const char *name) {
  const int n = pow2(24, 14);
  const auto s = random_vector<double>(n, 6, 50, 150), k = random_vector<double>(n, 7, 50, 150),
             t = random_vector<double>(n, 8, 0.25, 5);
  Device<double> ds(s), dk(k), dt(t), dcall(n), dput(n);
  dcall.clear(), dput.clear();
  const double us = median_us(kRuns, [&] {
    black_scholes_kernel<<<n / 2 / kBlock, kBlock>>>(pairs(dcall.p), pairs(dput.p), pairs(ds.p),
                                                     pairs(dk.p), pairs(dt.p));
  });
  const auto call = dcall.to_host(), put = dput.to_host();
  bool ok = true;
  for (int i = 0; i < n; i++) {
    const Prices want = price(s[i], k[i], t[i]);
    ok &= within(call[i], want.call, 1e-10) && within(put[i], want.put, 1e-10);
  }
  report(name, us, ok);
}

// ---- Sparse matrix times vector ----

// A warp a row. The matrix is loaded with the streaming hint, to leave the cache to x.
__global__ void spmv_kernel(double *__restrict__ y, const int *__restrict__ start,
                            const int *__restrict__ col, const double *__restrict__ val,
                            const double *__restrict__ x) {
  using WarpReduce = cub::WarpReduce<double>;
  __shared__ WarpReduce::TempStorage scratch[kBlock / 32];
  const int r = thread_index() / 32, lane = threadIdx.x % 32, end = start[r + 1];
  double sum = 0;
#pragma unroll 2
  for (int j = start[r] + lane; j < end; j += 32) sum += __ldcs(val + j) * x[__ldcs(col + j)];
  sum = WarpReduce(scratch[threadIdx.x / 32]).Sum(sum);
  if (lane == 0) y[r] = sum;
}

static void spmv(const char *name) {
  const int rows = pow2(20, 10), per_row = 64, nnz = rows * per_row;
  std::vector<int> start(rows + 1), col = random_vector<int>(nnz, 9, 0, rows);
  for (int r = 0; r <= rows; r++) start[r] = r * per_row;
  for (int r = 0; r < rows; r++) std::sort(col.begin() + start[r], col.begin() + start[r + 1]);
  const auto val = random_vector<double>(nnz, 10, 1, 2), x = random_vector<double>(rows, 11, 1, 2);
  Device<int> dstart(start), dcol(col);
  Device<double> dval(val), dx(x), dy(rows);
  dy.clear();
  const double us = median_us(kRuns, [&] {
    spmv_kernel<<<rows / (kBlock / 32), kBlock>>>(dy.p, dstart.p, dcol.p, dval.p, dx.p);
  });
  const auto y = dy.to_host();
  bool ok = true;
  for (int r = 0; r < rows; r++) {
    double want = 0;
    for (int j = start[r]; j < start[r + 1]; j++) want += val[j] * x[col[j]];
    ok &= within(y[r], want, 1e-10);
  }
  report(name, us, ok);
}

// ---- Matrix product: a block makes 64 x 64 of it, and each thread 4 x 4 ----

constexpr int kSide = 64, kDepth = 64, kQuads = kSide / 4;

__global__ void __launch_bounds__(kBlock)
    matmul_kernel(float4 *__restrict__ c, const float4 *__restrict__ a,
                  const float4 *__restrict__ b, int n) {
  __shared__ float4 left[kSide][kDepth / 4], right[kDepth][kQuads];
  const int ty = threadIdx.x / kQuads, tx = threadIdx.x % kQuads, pitch = n / 4;
  const int top = blockIdx.y * kSide, first = blockIdx.x * kQuads;
  float4 sum[4] = {};
  for (int base = 0; base < n; base += kDepth) {
#pragma unroll
    for (int y = ty; y < kSide; y += kBlock / kQuads) {
      left[y][tx] = a[(top + y) * pitch + base / 4 + tx];
      right[y][tx] = b[(base + y) * pitch + first + tx];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kDepth; k++) {
      const float4 r = right[k][tx];
#pragma unroll
      for (int y = 0; y < 4; y++) {
        const float l = reinterpret_cast<const float *>(left[ty * 4 + y])[k];
        sum[y].x += l * r.x, sum[y].y += l * r.y, sum[y].z += l * r.z, sum[y].w += l * r.w;
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int y = 0; y < 4; y++) c[(top + ty * 4 + y) * pitch + first + tx] = sum[y];
}

static void matmul(const char *name) {
  const int n = pow2(12, 7);
  const auto a = random_vector<float>(n * n, 14, 0, 1), b = random_vector<float>(n * n, 15, 0, 1);
  Device<float> da(a), db(b), dc(n * n);
  const auto quads = [](float *p) { return reinterpret_cast<float4 *>(p); };
  const double us = median_us(kRuns, [&] {
    matmul_kernel<<<dim3(n / kSide, n / kSide), kBlock>>>(quads(dc.p), quads(da.p), quads(db.p), n);
  });
  const auto c = dc.to_host();
  bool ok = true;
  for (int i = 0; i < n * n; i += 4099) {
    double want = 0;
    for (int k = 0; k < n; k++) want += a[i / n * n + k] * b[k * n + i % n];
    ok &= within(c[i], want, 1e-4 * want);
  }
  report(name, us, ok);
}

// ---- Prefix sum ----

static void scan(const char *name) {
  const int n = pow2(27, 16);
  const auto in = random_vector<unsigned>(n, 16, 0, 16);
  Device<unsigned> din(in), dout(n);
  size_t bytes = 0;
  const auto sum = [&](void *scratch) {
    CHECK(cub::DeviceScan::InclusiveSum(scratch, bytes, din.p, dout.p, n));
  };
  sum(nullptr);
  Device<char> scratch(bytes);
  const double us = median_us(kRuns, [&] { sum(scratch.p); });
  const auto out = dout.to_host();
  bool ok = true;
  unsigned want = 0;
  for (int i = 0; i < n; i++) ok &= out[i] == (want += in[i]);
  report(name, us, ok);
}

// ---- Overlap ----

constexpr int kLanes = 128;

// A chain of dependent FMAs, 4 cycles each. The map is chaotic, so a wrong step count shows.
__host__ __device__ inline float spin(float x, int steps) {
#ifdef __CUDA_ARCH__
#pragma unroll 32
#endif
  for (int i = 0; i < steps; i++) x = fmaf(x, x, -1.9f);
  return x;
}

__global__ void spin_kernel(float *out, const float *in, int steps) {
  out[threadIdx.x] = spin(in[threadIdx.x], steps);
}

static void overlap(const char *name, int kernels) {
  const int n = kernels * kLanes, steps = pow2(20, 10);
  const auto in = random_vector<float>(n, 12, 0.1, 1);
  Device<float> din(in), dout(n);
  dout.clear();
  std::vector<Stream> streams(kernels);
  const double us = median_us(kRuns, [&] {
    for (int k = 0; k < kernels; k++)
      spin_kernel<<<1, kLanes, 0, streams[k].s>>>(dout.p + k * kLanes, din.p + k * kLanes, steps);
  });
  const auto out = dout.to_host();
  bool ok = true;
  for (int i = 0; i < n; i += 13) ok &= out[i] == spin(in[i], steps);
  report(name, us, ok);
}

// ---- Critical region ----

struct Best {
  double value;
  int index;
};

// Every iteration runs under the lock. A warp takes it once and its lanes take turns, as they do
// under `#[critical]`.
__global__ void critical_kernel(Best *best, int *lock_word, const double *v, int n) {
  cuda::atomic_ref<int, cuda::thread_scope_device> lock(*lock_word);
  const int lane = threadIdx.x % 32;
  for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) {
    const double mine = v[i];
    while (lane == 0 && lock.exchange(1, cuda::memory_order_acquire))
      while (lock.load(cuda::memory_order_relaxed)) {
      }
    for (int turn = 0; turn < 32; turn++) {
      __syncwarp();
      if (lane == turn && mine > best->value) *best = {mine, i};
    }
    __syncwarp();
    if (lane == 0) lock.store(0, cuda::memory_order_release);
  }
}

static void critical(const char *name, int blocks) {
  const int n = 4096;
  const auto v = random_vector<double>(n, 13, 1, 2);
  const Best none = {0, -1};
  Device<double> dv(v);
  Device<Best> best(1);
  Device<int> lock(1);
  lock.clear();
  const double us = median_us(
      kSlowRuns, [&] { critical_kernel<<<blocks, kLanes>>>(best.p, lock.p, dv.p, n); },
      [&] { best.upload(&none); });
  const Best got = best.to_host()[0];
  const int want = std::max_element(v.begin(), v.end()) - v.begin();
  report(name, us, got.index == want && got.value == v[want]);
}

// ---- Start-up cost: measured once, before any workload ----

static struct {
  double region_us, since_start_us, used_mib;
  bool ok;
} first;

static void run_first_region() {
  const double start = now_us();
  Device<int> count(std::vector<int>{7});
  increment_kernel<<<1, 1>>>(count.p);
  const bool ok = count.to_host()[0] == 8;
  const double end = now_us();
  size_t free, total;  // Of the whole device; the same figures as cuMemGetInfo's.
  CHECK(cudaMemGetInfo(&free, &total));
  first = {end - start, end - process_start_us, (total - free) / 1048576.0, ok};
}

// ---- Driver ----

struct Workload {
  const char *name;
  void (*run)(const char *name);
  bool by_default = true;
};

static const Workload workloads[] = {
    {"first_region", [](const char *s) { report(s, first.region_us, first.ok); }},
    {"start_to_first_region", [](const char *s) { report(s, first.since_start_us, first.ok); }},
    {"footprint", [](const char *s) { report(s, first.used_mib, first.ok); }},
    {"launch", launch},
    {"triad", [](const char *s) { triad(s, pow2(27, 16), kRuns); }},
    {"sweep", sweep, false},
    {"dot", [](const char *s) { dot(s, pow2(27, 18), kRuns); }},
    {"dot_small", [](const char *s) { dot(s, 1 << 16, kTinyRuns); }},
    {"vecadd_mapped", vecadd_mapped},
    {"vecadd_pinned", vecadd_pinned},
    {"voxel_atomic", [](const char *s) { voxel(s, false); }},
    {"voxel_shared", [](const char *s) { voxel(s, true); }},
    {"stencil", stencil},
    {"nbody", nbody<false>},
    {"nbody_rsqrt", nbody<true>},
    {"black_scholes", black_scholes},
    {"spmv", spmv},
    {"matmul", matmul},
    {"scan", scan},
    {"overlap_one", [](const char *s) { overlap(s, 1); }},
    {"overlap", [](const char *s) { overlap(s, 8); }},
    {"critical", [](const char *s) { critical(s, 32); }, false},
    {"critical_one_team", [](const char *s) { critical(s, 1); }, false},
};

int main(int argc, char **argv) {
  std::vector<const Workload *> chosen;
  for (int i = 1; i < argc; i++) {
    const std::string arg = argv[i];
    const auto found = std::find_if(std::begin(workloads), std::end(workloads),
                                    [&](const Workload &w) { return arg == w.name; });
    if (arg == "--small") small_inputs = true;
    else if (found != std::end(workloads)) chosen.push_back(found);
    else return fprintf(stderr, "unknown workload: %s\n", argv[i]), 2;
  }
  if (chosen.empty())
    for (const Workload &w : workloads)
      if (w.by_default) chosen.push_back(&w);

  run_first_region();
  for (const Workload *w : chosen) w->run(w->name);
  return any_failed;
}
