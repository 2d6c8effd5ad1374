// Merges and trims through the public headers alone: outside OUTPUT INPUT...

#include <profmill/run.h>

#include <iostream>

int main(int argc, char** argv) {
  profmill::Job job;
  for (int i = 2; i < argc; ++i) job.inputs.push_back({.path = argv[i]});
  job.output = argc > 1 ? argv[1] : "-";
  job.budgets.keep = 10;

  const profmill::Ledger ledger = profmill::run(job).ledger;
  std::cout << name_of(ledger.status) << ' ' << ledger.functions.after << '\n';
  return ledger.status == profmill::Ledger::Status::done ? 0 : 1;
}
