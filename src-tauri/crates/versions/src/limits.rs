//! The limits on how much of a workspace is copied.

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// A larger file is recorded without a copy.
    pub file_bytes: u64,
    /// The budget for the files that are found in a workspace, and again for each cell, tool call or drop.
    pub bytes: u64,
    pub files: usize,
}

impl Limits {
    /// No copy is made that would leave the disk with less free space than this.
    pub const FREE_BYTES: u64 = 512 << 20;

    pub fn from_environment() -> Self {
        let number = |name, default| std::env::var(name).ok().and_then(|text| text.parse().ok()).unwrap_or(default);
        Self {
            file_bytes: number("ASSAY_KEEP_FILE_BYTES", 1 << 30),
            bytes: number("ASSAY_KEEP_BYTES", 4 << 30),
            files: number("ASSAY_KEEP_FILES", 20_000) as usize,
        }
    }
}
