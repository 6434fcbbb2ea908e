//! The `caplens` program.

fn main() -> std::process::ExitCode {
    caplens::cli::run()
}
