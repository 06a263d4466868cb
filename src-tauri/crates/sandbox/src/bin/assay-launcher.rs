//! The process that stays beside each kernel. `assay` and the window can do this job too, but this program is far
//! smaller, so they use it when it is next to them.

fn main() -> std::process::ExitCode {
    assay_sandbox::run_launcher_if_asked();
    eprintln!("Assay starts this program by itself. Run `assay` instead.");
    std::process::ExitCode::from(2)
}
