// Uses the library through its public headers alone: outside OUTPUT INPUT...

#include <profmill/profile.h>
#include <profmill/report.h>
#include <profmill/run.h>

#include <iostream>

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  profmill::Job job;
  for (int i = 2; i < argc; ++i) job.inputs.push_back({.path = argv[i]});
  job.output = argv[1];
  job.budgets.keep = 10;

  const profmill::Outcome outcome = profmill::run(job);
  const profmill::Ledger& ledger = outcome.ledger;
  std::cout << name_of(ledger.status) << ' ' << ledger.functions.after << '\n';
  if (ledger.status != profmill::Ledger::Status::done) return 1;

  const auto written = profmill::Profile::load(argv[1]);
  for (const profmill::FunctionView& function : written.functions())
    std::cerr << function.name << " has " << function.lines.size() << " lines\n";
  std::cerr << profmill::report::to_markdown(outcome);
  return written.size() == ledger.functions.after ? 0 : 1;
}
