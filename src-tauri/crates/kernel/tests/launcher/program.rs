//! The smallest program that can be a launcher.

fn main() {
    assay_kernel::run_launcher_if_asked();
}
