// The keys of page/gpu/fill.wgsl, bit for bit, for the patterns that CUB is timed on.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <type_traits>

enum class Pattern { RANDOM, NORMAL, TIMESTAMPS, OUTLIERS, SMALL_CLUSTERS, LARGE_CLUSTERS, SIXTEEN_BITS };

const std::map<std::string, Pattern> PATTERNS = {
    {"random", Pattern::RANDOM},
    {"normal", Pattern::NORMAL},
    {"timestamps", Pattern::TIMESTAMPS},
    {"two outliers", Pattern::OUTLIERS},
    {"clusters of 40", Pattern::SMALL_CLUSTERS},
    {"clusters of 4000", Pattern::LARGE_CLUSTERS},
    {"16 bits", Pattern::SIXTEEN_BITS},
};

__device__ uint32_t hash(uint32_t x) {
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  return x ^ (x >> 16);
}

__device__ uint32_t draw(uint32_t at, uint32_t stream) { return hash(hash(at) + stream); }

__device__ uint64_t join(uint32_t high, uint32_t low) { return uint64_t(high) << 32 | low; }

template <class Key>
__device__ uint64_t random_key(uint32_t at) {
  uint32_t high = draw(at, 1), halvings = __clz(draw(at, 3));
  if (std::is_same_v<Key, float>) high = (high & 0x807fffffu) | (126 - halvings) << 23;
  if (std::is_same_v<Key, double>) high = (high & 0x800fffffu) | (1022 - halvings) << 20;
  return join(high, draw(at, 2));
}

__device__ uint64_t to_f64(uint32_t whole, uint32_t fraction, int power) {
  int shift = __clz(whole);
  uint64_t mantissa = join(whole, fraction) << shift << 1 >> 12;
  return uint64_t(1023 + 31 - shift + power) << 52 | mantissa;
}

__device__ uint64_t normal_f64(uint32_t at) {
  int sum = -(6 << 28);
  for (uint32_t stream = 4; stream < 16; stream++) sum += int(draw(at, stream) >> 4);
  return uint64_t(sum < 0) << 63 | to_f64((sum < 0 ? -sum : sum) + 1, draw(at, 2), -28);
}

template <class Key>
__device__ uint64_t timestamp(uint32_t at) {
  uint32_t high = 0x188 + draw(at, 1) % 32, low = draw(at, 2);
  return std::is_same_v<Key, double> ? to_f64(high, low, 32) : join(high, low);
}

__device__ uint64_t among_outliers(uint32_t at, uint32_t length) {
  if (at == length / 3) return ~uint64_t(0);
  return at == length / 3 * 2 ? 0 : join(0x5a5a5a5au, draw(at, 2));
}

__device__ uint64_t clustered(uint32_t at, uint32_t length, uint32_t size) {
  return join(draw(draw(at, 4) % ((length + size - 1) / size), 1), draw(at, 2));
}

// A 32-bit key is the high word. Only RANDOM and SIXTEEN_BITS are for those.
template <class Key>
__device__ uint64_t key_bits(Pattern pattern, uint32_t at, uint32_t length) {
  switch (pattern) {
    case Pattern::NORMAL: return normal_f64(at);
    case Pattern::TIMESTAMPS: return timestamp<Key>(at);
    case Pattern::OUTLIERS: return among_outliers(at, length);
    case Pattern::SMALL_CLUSTERS: return clustered(at, length, 40);
    case Pattern::LARGE_CLUSTERS: return clustered(at, length, 4000);
    case Pattern::SIXTEEN_BITS: return join(draw(at, 1) >> 16, 0);
    default: return random_key<Key>(at);
  }
}
