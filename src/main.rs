//! The `ctxdex` command.

mod cli;
mod mcp;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("CTXDEX_LOG", "off")).init();
    cli::run()
}
