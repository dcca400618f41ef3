"""Ten-fold cross-validation on the paper's rows, with several ways of drawing the folds."""

from adapters.cli.output import print_table
from benchmarks.heloc import workload
from domain.training.evaluate import folds_of, hold_out, summarise
from domain.training.layout import scorable


def run():
    work = workload()
    sample = scorable(work.spec, work.everyone)
    rows = []
    for seed in range(5):
        summary = summarise(list(hold_out(work.spec, sample, folds_of(sample, 10, seed))))
        rows.append([seed, *(f"{each.mean:.4f}" for each in summary.values())])
    print_table([f"seed ({len(sample):,} rows)", *summary], rows)
