//! The launcher: the process that starts a confined program and stays beside it. `assay` and the desktop app can act as
//! the launcher too, but this program is far smaller, so they use it when it is in their folder.

fn main() -> std::process::ExitCode {
    assay_sandbox::run_launcher_if_asked();
    eprintln!("Assay starts this program by itself. Run `assay` instead.");
    std::process::ExitCode::from(2)
}
