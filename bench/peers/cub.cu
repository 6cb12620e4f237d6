// Times CUB's sorts and top-k. Build: nvcc -O3 -std=c++17 -arch=native [-I CCCL_INCLUDE] cub.cu -o cub
//
//   cub WARM_MS SAMPLES CASE...      CASE = OP,DTYPE,PATTERN,LENGTH,K,BATCH[,OFFSETS_FILE]
//
// OP is sort, sortByKey or topk, which is unsorted and only for f32.
// A file of 32-bit offsets makes the rows ragged (f32 sortByKey only).
// Prints one line of JSON a case, in order.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <fstream>
#include <functional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#if __has_include(<cub/device/device_topk.cuh>)
#define HAS_TOPK
#include <cub/device/device_topk.cuh>
#include <cuda/stream>
#endif

#include "keys.cuh"

using Clock = std::chrono::steady_clock;
using Step = std::function<void()>;

constexpr int THREADS = 256;
constexpr int CASE_WARM_MS = 50;

struct Case {
  std::string op, dtype, offsets_file;
  Pattern pattern;
  int length, k, batch;
};

const std::string VERSION = std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) + "." +
                            std::to_string(CUB_SUBMINOR_VERSION);

cudaStream_t stream;
int warm_ms, samples;

void must(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T>
struct DeviceArray {
  T* data = nullptr;
  size_t bytes;
  explicit DeviceArray(size_t length) : bytes(std::max<size_t>(length, 1) * sizeof(T)) {
    must(cudaMalloc(&data, bytes));
    clear();
  }
  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data); }
  void clear() { must(cudaMemsetAsync(data, 0, bytes, stream)); }
  std::vector<T> download() const {
    std::vector<T> copy(bytes / sizeof(T));
    must(cudaStreamSynchronize(stream));
    must(cudaMemcpy(copy.data(), data, bytes, cudaMemcpyDeviceToHost));
    return copy;
  }
};

template <class Key>
__global__ void fill(Pattern pattern, Key* keys, uint32_t* values, int length) {
  uint32_t i = blockIdx.x * THREADS + threadIdx.x;
  if (i >= length) return;
  uint64_t bits = key_bits<Key>(pattern, i, length) >> (64 - 8 * sizeof(Key));
  memcpy(&keys[i], &bits, sizeof(Key));
  values[i] = i;
}

// The output is in order, and each input key claims a place of its own that holds that key.
template <class Key>
__global__ void check_keys(const Key* keys, const Key* sorted, uint32_t* claims, int length, uint32_t* faults) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  if (i >= length) return;
  int first = 0;
  for (int end = length; first < end;) {
    int middle = (first + end) / 2;
    if (sorted[middle] < keys[i]) first = middle + 1; else end = middle;
  }
  int place = first < length ? first + atomicAdd(&claims[first], 1) : length;
  bool right = place < length && sorted[place] == keys[i] && (i == 0 || sorted[i - 1] <= sorted[i]);
  if (!right) atomicAdd(faults, 1);
}

// Values are input positions: each lies in its row and holds its key, and (key, position) only rises.
template <class Key>
__global__ void check_pairs(const Key* keys, const Key* sorted, const uint32_t* moved, const int* offsets,
                            int rows, int length, uint32_t* faults) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  if (i >= length) return;
  int row = 0;
  for (int end = rows; row < end;) {
    int middle = (row + end) / 2;
    if (offsets[middle + 1] <= i) row = middle + 1; else end = middle;
  }
  uint32_t from = moved[i];
  bool right = from >= uint32_t(offsets[row]) && from < uint32_t(offsets[row + 1]) && keys[from] == sorted[i];
  if (i > offsets[row]) {
    right = right && (sorted[i - 1] < sorted[i] || (sorted[i - 1] == sorted[i] && moved[i - 1] < from));
  }
  if (!right) atomicAdd(faults, 1);
}

// Median GPU time of `batch` in ms, straight after the card has been kept busy with it.
double median_ms(const Step& batch) {
  static int busy_ms = warm_ms;
  for (auto until = Clock::now() + std::chrono::milliseconds(busy_ms); Clock::now() < until;) {
    batch();
    must(cudaStreamSynchronize(stream));
  }
  busy_ms = CASE_WARM_MS;

  std::vector<cudaEvent_t> marks(samples + 1);
  for (auto& mark : marks) must(cudaEventCreate(&mark));
  for (auto& mark : marks) {
    batch();
    must(cudaEventRecord(mark, stream));
  }
  must(cudaStreamSynchronize(stream));
  std::vector<float> times(samples);
  for (int i = 0; i < samples; i++) must(cudaEventElapsedTime(&times[i], marks[i], marks[i + 1]));
  for (auto& mark : marks) must(cudaEventDestroy(mark));
  std::sort(times.begin(), times.end());
  return times[samples / 2];
}

// A graph is CUDA's command buffer: like ours, it leaves the cost of launching out of the time.
double replayed_ms(const Step& batch) {
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  batch();
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiate(&replay, graph, 0));
  double ms = median_ms([&] { must(cudaGraphLaunch(replay, stream)); });
  must(cudaGraphExecDestroy(replay));
  must(cudaGraphDestroy(graph));
  return ms;
}

void time_and_print(const Case& spec, const Step& call, const Step& check_and_clear) {
  Step batch = [&] {
    for (int i = 0; i < spec.batch; i++) call();
  };
  double launched = median_ms(batch), best = launched;
  check_and_clear();
  // The segmented sort waits for the GPU half way, which a graph cannot hold.
  if (spec.offsets_file.empty()) {
    best = std::min(best, replayed_ms(batch));
    check_and_clear();
  }
  printf("{\"value\":%.6f,\"launched\":%.6f,\"version\":\"%s\"}\n", best / spec.batch, launched / spec.batch,
         VERSION.c_str());
}

std::vector<int> read_offsets(const Case& spec) {
  if (spec.offsets_file.empty()) return {0, spec.length};
  std::ifstream file(spec.offsets_file, std::ios::binary);
  std::vector<int> offsets;
  for (int offset; file.read(reinterpret_cast<char*>(&offset), sizeof offset);) offsets.push_back(offset);
  if (offsets.empty() || offsets.back() != spec.length) throw std::runtime_error("offsets must end at the length");
  return offsets;
}

template <class Key>
void run(const Case& spec) {
  const int length = spec.length, blocks = (length + THREADS - 1) / THREADS;
  const int bits = spec.pattern == Pattern::SIXTEEN_BITS ? 16 : 8 * sizeof(Key);
  const bool pairs = spec.op == "sortByKey", ragged = !spec.offsets_file.empty();
  const std::vector<int> host_offsets = read_offsets(spec);
  const int rows = host_offsets.size() - 1;
  DeviceArray<Key> keys(length), sorted(length);
  DeviceArray<uint32_t> values(length), moved(length), claims(length), faults(1);
  DeviceArray<int> offsets(rows + 1);
  must(cudaMemcpyAsync(offsets.data, host_offsets.data(), offsets.bytes, cudaMemcpyHostToDevice, stream));
  fill<<<blocks, THREADS, 0, stream>>>(spec.pattern, keys.data, values.data, length);

  size_t scratch_bytes = 0;
  // The `if constexpr`s keep variants that no case needs from being compiled.
  auto sort = [&](void* scratch) -> cudaError_t {
    if (!pairs && !ragged) {
      return cub::DeviceRadixSort::SortKeys(scratch, scratch_bytes, keys.data, sorted.data, length, 0, bits, stream);
    }
    if constexpr (sizeof(Key) == 4 || std::is_same_v<Key, double>) {
      if (!ragged) {
        return cub::DeviceRadixSort::SortPairs(scratch, scratch_bytes, keys.data, sorted.data, values.data,
                                               moved.data, length, 0, bits, stream);
      }
    }
    if constexpr (std::is_same_v<Key, float>) {
      if (pairs) {
        return cub::DeviceSegmentedSort::StableSortPairs(scratch, scratch_bytes, keys.data, sorted.data, values.data,
                                                         moved.data, length, rows, offsets.data, offsets.data + 1, stream);
      }
    }
    return cudaErrorNotSupported;
  };
  must(sort(nullptr));
  DeviceArray<char> scratch(scratch_bytes);

  Step check_and_clear = [&] {
    if (pairs) {
      check_pairs<<<blocks, THREADS, 0, stream>>>(keys.data, sorted.data, moved.data, offsets.data, rows, length, faults.data);
    } else {
      check_keys<<<blocks, THREADS, 0, stream>>>(keys.data, sorted.data, claims.data, length, faults.data);
    }
    must(cudaGetLastError());
    uint32_t wrong = faults.download()[0];
    if (wrong > 0) throw std::runtime_error("wrong output at " + std::to_string(wrong) + " places");
    sorted.clear();
    moved.clear();
    claims.clear();
  };
  time_and_print(spec, [&] { must(sort(scratch.data)); }, check_and_clear);
}

#ifdef HAS_TOPK
// CUB promises neither an order nor which of two equal keys wins, so any will do.
bool is_topk(std::vector<float> keys, std::vector<float> winners, std::vector<uint32_t> indices) {
  for (size_t i = 0; i < indices.size(); i++) {
    if (indices[i] >= keys.size() || keys[indices[i]] != winners[i]) return false;
  }
  std::sort(indices.begin(), indices.end());
  std::sort(winners.begin(), winners.end(), std::greater<>());
  std::partial_sort(keys.begin(), keys.begin() + winners.size(), keys.end(), std::greater<>());
  return std::adjacent_find(indices.begin(), indices.end()) == indices.end() &&
         std::equal(winners.begin(), winners.end(), keys.begin());
}

void run_topk(const Case& spec) {
  const int length = spec.length, blocks = (length + THREADS - 1) / THREADS;
  DeviceArray<float> keys(length), winners(spec.k);
  DeviceArray<uint32_t> positions(length), indices(spec.k);
  fill<<<blocks, THREADS, 0, stream>>>(spec.pattern, keys.data, positions.data, length);

  namespace execution = cuda::execution;
  auto wishes = execution::require(execution::determinism::not_guaranteed, execution::output_ordering::unsorted);
  auto environment = cuda::std::execution::env{cuda::stream_ref{stream}, wishes};
  size_t scratch_bytes = 0;
  auto select = [&](void* scratch) {
    must(cub::DeviceTopK::MaxPairs(scratch, scratch_bytes, keys.data, winners.data, positions.data, indices.data,
                                   length, spec.k, environment));
  };
  select(nullptr);
  DeviceArray<char> scratch(scratch_bytes);

  Step check_and_clear = [&] {
    if (!is_topk(keys.download(), winners.download(), indices.download())) throw std::runtime_error("wrong output");
    winners.clear();
    indices.clear();
  };
  time_and_print(spec, [&] { select(scratch.data); }, check_and_clear);
}
#else
void run_topk(const Case&) { printf("{\"absent\":\"CUB %s has no DeviceTopK\"}\n", VERSION.c_str()); }
#endif

Case parse(const char* argument) {
  std::istringstream text(argument);
  std::string fields[7];
  for (auto& field : fields) std::getline(text, field, ',');
  if (!PATTERNS.count(fields[2])) throw std::runtime_error("unknown pattern " + fields[2]);
  return {fields[0], fields[1], fields[6], PATTERNS.at(fields[2]),
          std::stoi(fields[3]), std::stoi(fields[4]), std::stoi(fields[5])};
}

int main(int argc, char** argv) {
  if (argc < 3) return fprintf(stderr, "usage: cub WARM_MS SAMPLES CASE...\n"), 2;
  warm_ms = std::stoi(argv[1]);
  samples = std::stoi(argv[2]);
  if (cudaError_t status = cudaStreamCreate(&stream)) return fprintf(stderr, "%s\n", cudaGetErrorString(status)), 1;
  for (int i = 3; i < argc; i++) {
    try {
      Case spec = parse(argv[i]);
      if (spec.op == "topk") run_topk(spec);
      else if (spec.dtype == "u32") run<uint32_t>(spec);
      else if (spec.dtype == "i32") run<int32_t>(spec);
      else if (spec.dtype == "f32") run<float>(spec);
      else if (spec.dtype == "u64") run<uint64_t>(spec);
      else if (spec.dtype == "i64") run<int64_t>(spec);
      else if (spec.dtype == "f64") run<double>(spec);
      else throw std::runtime_error("unknown dtype " + spec.dtype);
    } catch (const std::exception& error) {
      printf("{\"error\":\"%s\"}\n", error.what());
      cudaGetLastError();
    }
    fflush(stdout);
  }
}
