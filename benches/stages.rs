//! The inner stages, on the sample project.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use ctxdex::Project;
use ctxdex::base::tokens::Tokenizer;
use ctxdex::document::{Document, FileRole};
use ctxdex::find::search::SearchRequest;
use ctxdex::serve::load::{self, LoadRequest};
use ctxdex::serve::pages;

#[allow(dead_code)]
#[path = "../tests/cli/support.rs"]
mod support;

fn stages(criterion: &mut Criterion) {
    let sandbox = support::Sandbox::fixture("tidewatch");
    let files = sandbox
        .files()
        .into_iter()
        .filter(|(path, _)| path.ends_with(".md"));
    let files: Vec<(String, String)> = files.map(|(path, _)| (sandbox.read(&path), path)).collect();

    let mut by_bytes = criterion.benchmark_group("text");
    by_bytes.throughput(Throughput::Bytes(
        files.iter().map(|(text, _)| text.len() as u64).sum(),
    ));
    for tokenizer in [Tokenizer::O200k, Tokenizer::Cl100k, Tokenizer::Claude] {
        by_bytes.bench_function(format!("count {tokenizer}"), |bench| {
            bench.iter(|| {
                files
                    .iter()
                    .map(|(text, _)| tokenizer.count(text))
                    .sum::<usize>()
            });
        });
    }
    by_bytes.bench_function("count with tiktoken-rs", |bench| {
        let theirs = tiktoken_rs::o200k_base_singleton();
        bench.iter(|| {
            files
                .iter()
                .map(|(text, _)| theirs.count_ordinary(text))
                .sum::<usize>()
        });
    });
    by_bytes.bench_function("parse", |bench| {
        let parse = |(text, path): &(String, String)| {
            Document::parse(path, text.clone(), FileRole::of(path), Tokenizer::O200k)
        };
        bench.iter(|| files.iter().map(parse).collect::<Vec<_>>());
    });
    by_bytes.finish();

    let project = Project::open(sandbox.root()).unwrap();
    let snapshot = project.snapshot().unwrap();
    let task = "add jitter to the retries of gauge uploads";
    criterion.bench_function("sweep", |bench| bench.iter(|| project.snapshot().unwrap()));
    criterion.bench_function("search", |bench| {
        bench.iter(|| {
            snapshot
                .search(&SearchRequest::new(black_box(task)))
                .unwrap()
        })
    });
    criterion.bench_function("load", |bench| {
        bench.iter(|| load::run(snapshot.view(), &LoadRequest::new(black_box(task))).unwrap())
    });
    criterion.bench_function("pages", |bench| {
        bench.iter(|| pages::stale_pages(snapshot.view()))
    });
}

criterion_group!(benches, stages);
criterion_main!(benches);
