#include "cases/cases.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

namespace bench {
namespace {

struct Family {
  const char* name;
  void (*append)(Cases&);
};

constexpr Family families[] = {
    {"fill", fill_cases},       {"copy", copy_cases},         {"convert", convert_cases},
    {"add", add_cases},         {"exp", exp_cases},           {"accumulate", accumulate_cases},
    {"exp_sum", exp_sum_cases}, {"chain", chain_cases},       {"preprocess", preprocess_cases},
    {"reduce", reduce_cases},   {"transfer", transfer_cases},
};

constexpr const char* also_shifted[] = {
    "copy 8UC1",      "copy 8UC3", "copy 32FC1", "copy_masked 8UC1",         "convert 8U-32F",
    "convert 32F-8U", "add 8UC1",  "add 32FC1",  "accumulate_weighted 8UC1", "exp_sum 8UC1",
};

constexpr const char* also_with_blobs[] = {
    "set_masked 8UC1",  "set_masked 8UC3",   "set_masked 32FC1", "copy_masked 8UC1",
    "copy_masked 8UC3", "copy_masked 32FC1", "add_masked 8UC1",  "accumulate_weighted_masked 8UC3",
};

constexpr const char* also_with_transfers[] = {
    "set 8UC1",
    "set_masked 8UC1",
    "copy 8UC1",
    "copy_masked 8UC1",
    "convert 8U-32F",
    "convert_scaled 8U-32F",
    "add 8UC1",
    "add_masked 8UC1",
    "accumulate 8UC1",
    "accumulate_square 8UC1",
    "accumulate_product 8UC1",
    "accumulate_weighted 8UC1",
    "accumulate_weighted_masked 8UC1",
    "exp_sum 8UC1",
    "exp 32FC1",
};

Case& named(Cases& cases, const std::string& name) {
  const auto found =
      std::find_if(cases.begin(), cases.end(), [&](const Case& one) { return one.name == name; });
  if (found == cases.end()) {
    throw std::logic_error("there is no case called " + name);
  }
  return *found;
}

/// Appends a copy of a case, in a family of its own.
Case& vary(Cases& cases, const std::string& name, const std::string& variant) {
  Case copy = named(cases, name);
  copy.name += " " + variant;
  copy.family = variant;
  return cases.emplace_back(std::move(copy));
}

}  // namespace

Cases all_cases() {
  Cases cases;
  for (const Family& family : families) {
    Cases members;
    family.append(members);
    for (Case& member : members) {
      member.family = family.name + std::string(member.masked() ? " masked" : "");
      cases.push_back(std::move(member));
    }
  }
  for (const char* name : also_with_blobs) {
    vary(cases, name, "blobs").operands.mask.values = Values::blobs;
  }
  for (const char* name : also_with_transfers) {
    Case& variant = vary(cases, name, "with transfers");
    variant.with_transfers = true;
    variant.layouts = {Layout::whole};
  }
  for (const char* name : also_shifted) {
    named(cases, name).layouts.push_back(Layout::shifted);
  }
  return cases;
}

}  // namespace bench
