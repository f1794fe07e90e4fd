//! Times every command through the CLI, MCP and the library, beside ripgrep and other peers.
//!
//! `docs/performance.md` explains the method. Run `cargo bench --bench speed -- --help`.

mod chart;
mod jobs;
#[allow(dead_code)]
#[path = "../../tests/cli/mcp_client.rs"]
mod mcp_client;
mod peers;
mod shapes;
#[allow(dead_code)]
#[path = "../../tests/cli/support.rs"]
mod support;
mod timing;
mod tree;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use self::shapes::Shape;
use self::tree::Tree;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Times ctxdex on copies of projects, and prints Markdown tables
#[derive(Parser)]
struct Options {
    /// Projects to measure [default: every made-up shape]
    projects: Vec<PathBuf>,
    /// Made-up trees to measure
    #[arg(long, value_delimiter = ',')]
    shape: Vec<Shape>,
    /// A shell command that starts processkit's MCP server, or one with its tools
    #[arg(long, value_name = "COMMAND")]
    server: Option<String>,
    /// Leave out qmd and iwe, even if they are installed
    #[arg(long)]
    no_peers: bool,
    /// Also make this many single edits, then compare search and cache with a fresh build
    #[arg(long, value_name = "N", default_value_t = 0)]
    edits: usize,
    /// Draw the first project's times as an SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let mut options = Options::parse();
    if options.projects.is_empty() && options.shape.is_empty() {
        options.shape = Shape::value_variants().to_vec();
    }
    let copies = options
        .projects
        .iter()
        .map(|project| Tree::copy_of(project));
    for (index, tree) in copies
        .chain(options.shape.iter().map(|shape| shape.grow()))
        .enumerate()
    {
        println!("\n## {tree}\n");
        let mut rows = jobs::time_builds(&tree);
        rows.extend(jobs::time_queries(&tree));
        rows.push(jobs::time_hook(&tree));
        if !options.no_peers {
            rows.extend(peers::time_tools(&tree));
        }
        rows.extend(
            options
                .server
                .iter()
                .flat_map(|command| peers::time_server(&tree, command)),
        );
        jobs::print_footprint(&tree, options.edits);
        rows.push(jobs::time_budget_diff(&tree));
        timing::print_table(&rows);
        if let (0, Some(file)) = (index, &options.chart) {
            std::fs::write(file, chart::draw(&tree.to_string(), &rows))
                .expect("the chart can be written");
        }
    }
}
