//! Links Microsoft's C runtime into `assay.exe`, since a new Windows has no `VCRUNTIME140.dll`.

fn main() {
    static_vcruntime::metabuild();
}
