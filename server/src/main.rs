// The analysis makes many small allocations on several threads, where this beats the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    hcl_deps::cli::run()
}
