// A SYCL program that prints "ok" for each feature whose result is right.
#include <cmath>
#include <cstdio>
#include <numeric>
#include <sycl/sycl.hpp>

namespace {

constexpr int kCount = 4096;
constexpr sycl::specialization_id<int> kFactor(3);

struct Node {
  Node* next;
  int value;
};

bool buffers(sycl::queue& queue, const int*, int*) {
  constexpr int kOddCount = 100003;
  std::vector<float> values(kOddCount, 2);
  {
    sycl::buffer buffer(values);
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor each(buffer, group);
      group.parallel_for(kOddCount, [=](sycl::id<1> i) { each[i] *= sycl::sqrt(static_cast<float>(i[0])); });
    });
  }
  return std::abs(values[90000] - 600) < 0.01F;
}

bool pointersInMemory(sycl::queue& queue, const int*, int* out) {
  Node* first = nullptr;
  for (int i = 1; i <= 9; ++i) first = new (sycl::malloc_shared<Node>(1, queue)) Node{first, i};
  queue
      .single_task([=] {
        for (const Node* node = first; node != nullptr; node = node->next) *out += node->value;
      })
      .wait();
  return *out == 45;
}

bool localAccessors(sycl::queue& queue, const int* in, int* out) {
  queue
      .submit([&](sycl::handler& group) {
        const sycl::local_accessor<int, 2> tile({16, 16}, group);
        group.parallel_for(sycl::nd_range<2>({64, 64}, {16, 16}), [=](sycl::nd_item<2> item) {
          const sycl::id<2> at = item.get_local_id();
          tile[at] = in[item.get_global_linear_id()];
          sycl::group_barrier(item.get_group());
          out[(item.get_group(1) * 16 + at[0]) * 64 + item.get_group(0) * 16 + at[1]] = tile[at[1]][at[0]];
        });
      })
      .wait();
  return out[17 * 64 + 3] == 3 * 64 + 17;
}

bool reductions(sycl::queue& queue, const int* in, int* out) {
  queue
      .parallel_for(sycl::range(kCount), sycl::reduction(out, sycl::plus<>()),
                    sycl::reduction(out + 1, sycl::maximum<>()),
                    [=](sycl::id<1> i, auto& sum, auto& largest) {
                      sum += in[i];
                      largest.combine(in[i]);
                    })
      .wait();
  return out[0] == kCount * (kCount - 1) / 2 && out[1] == kCount - 1;
}

bool groupAlgorithms(sycl::queue& queue, const int* in, int* out) {
  queue
      .parallel_for(sycl::nd_range<1>(kCount, 128),
                    [=](sycl::nd_item<1> item) {
                      const int x = in[item.get_global_id(0)];
                      const sycl::group<1> group = item.get_group();
                      out[item.get_global_id(0)] = sycl::inclusive_scan_over_group(group, 1, sycl::plus<>()) +
                                                   sycl::reduce_over_group(group, x, sycl::bit_or<>()) * 10 +
                                                   sycl::group_broadcast(group, x, 1) * 10000 +
                                                   sycl::any_of_group(group, x == 5) * 100000 +
                                                   sycl::permute_group_by_xor(item.get_sub_group(), x, 1) * 1000000;
                    })
      .wait();
  return out[2] == 3 + 1270 + 10000 + 100000 + 3000000;
}

bool atomics(sycl::queue& queue, const int*, int* out) {
  auto* real = reinterpret_cast<float*>(out + 1);
  queue
      .parallel_for(kCount,
                    [=](sycl::id<1>) {
                      sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(out[0]) += 2;
                      sycl::atomic_ref<float, sycl::memory_order::acq_rel, sycl::memory_scope::device>(real[0]) += 0.5F;
                    })
      .wait();
  return *out == 2 * kCount && *real == 0.5F * kCount;
}

bool specializationConstants(sycl::queue& queue, const int* in, int* out) {
  queue
      .submit([&](sycl::handler& group) {
        group.set_specialization_constant<kFactor>(7);
        group.parallel_for(kCount, [=](sycl::id<1> i, sycl::kernel_handler kernel) {
          out[i] = in[i] * kernel.get_specialization_constant<kFactor>();
        });
      })
      .wait();
  return out[9] == 63;
}

}  // namespace

int main() {
  sycl::queue queue;
  int* in = sycl::malloc_shared<int>(kCount, queue);
  int* out = sycl::malloc_shared<int>(kCount, queue);
  std::iota(in, in + kCount, 0);
  for (const auto feature :
       {buffers, pointersInMemory, localAccessors, reductions, groupAlgorithms, atomics, specializationConstants}) {
    queue.fill(out, 0, kCount).wait();
    std::puts(feature(queue, in, out) ? "ok" : "wrong");
  }
}
