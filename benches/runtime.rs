//! `cargo bench`: every workload under Criterion, beside `dyn Trait` and `Arc`.

mod workloads;

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, Throughput};

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(500))
        .nresamples(2000)
        .configure_from_args();
    for row in workloads::Suite::all().0.chunk_by_mut(|a, b| a.row == b.row) {
        let mut group = criterion.benchmark_group(row[0].row);
        for workload in row {
            group.throughput(Throughput::Elements(workload.operations.into()));
            group.bench_function(BenchmarkId::from_parameter(workload.variant), |bencher| {
                bencher.iter_custom(|steps| workload.time(steps));
            });
        }
        group.finish();
    }
    criterion.final_summary();
}
