#include <array>

#include "compiler/program.h"
#include "support/settings.h"

namespace clscope::compiler {
namespace {

/// Those that need OpenCL 2.0 come last.
constexpr size_t kOpenCl12Extensions = 10;
constexpr auto kExtensions = std::to_array<LanguageFeature>({
    {"cl_khr_byte_addressable_store"},
    {"cl_khr_global_int32_base_atomics"},
    {"cl_khr_global_int32_extended_atomics"},
    {"cl_khr_local_int32_base_atomics"},
    {"cl_khr_local_int32_extended_atomics"},
    {"cl_khr_int64_base_atomics"},
    {"cl_khr_int64_extended_atomics"},
    {"cl_khr_fp16"},
    {"cl_khr_fp64"},
    {"cl_khr_3d_image_writes"},
    {"cl_khr_subgroups"},
    {"cl_khr_subgroup_extended_types"},
    {"cl_khr_subgroup_non_uniform_vote"},
    {"cl_khr_subgroup_ballot"},
    {"cl_khr_subgroup_shuffle"},
    {"cl_khr_subgroup_shuffle_relative"},
});

constexpr auto kFeatures = std::to_array<LanguageFeature>({
    {"__opencl_c_3d_image_writes", 3},
    {"__opencl_c_atomic_order_acq_rel", 3},
    {"__opencl_c_atomic_order_seq_cst", 3},
    {"__opencl_c_atomic_scope_all_devices", 3},
    {"__opencl_c_atomic_scope_device", 3},
    {"__opencl_c_fp64", 3},
    {"__opencl_c_generic_address_space", 3},
    {"__opencl_c_images", 3},
    {"__opencl_c_int64", 3},
    {"__opencl_c_program_scope_global_variables", 3},
    {"__opencl_c_read_write_images", 3},
    {"__opencl_c_subgroups", 3},
    {"__opencl_c_work_group_collective_functions", 3},
});

bool actsAsOpenCl12() { return settings().clVersion < 200; }

}  // namespace

std::span<const LanguageFeature> languageExtensions() {
  return {kExtensions.data(), actsAsOpenCl12() ? kOpenCl12Extensions : kExtensions.size()};
}

std::span<const LanguageFeature> languageFeatures() {
  return {kFeatures.data(), actsAsOpenCl12() ? 0 : kFeatures.size()};
}

}  // namespace clscope::compiler
