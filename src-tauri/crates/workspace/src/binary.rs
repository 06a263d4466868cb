//! Recognises binary formats by their first bytes.

/// Some of these could pass for text, so they are checked before an encoding is guessed.
const SIGNATURES: &[(&[u8], &str)] = &[
    (b"\x89PNG", "a PNG image"),
    (b"\xff\xd8\xff", "a JPEG image"),
    (b"GIF87a", "a GIF image"),
    (b"GIF89a", "a GIF image"),
    (b"II*\0", "a TIFF image"),
    (b"MM\0*", "a TIFF image"),
    (b"%PDF-", "a PDF document"),
    (b"PK\x03\x04", "a zip archive, such as an Excel workbook or a Word document"),
    (b"\xd0\xcf\x11\xe0", "an old Excel workbook or another Office document"),
    (b"\x1f\x8b", "a gzip-compressed file"),
    (b"\xfd7zXZ\0", "an xz-compressed file"),
    (b"\x28\xb5\x2f\xfd", "a Zstandard-compressed file"),
    (b"\x89HDF", "an HDF5 file"),
    (b"CDF\x01", "a NetCDF file"),
    (b"CDF\x02", "a NetCDF file"),
    (b"PAR1\x15", "a Parquet table"),
    (b"ARROW1\0", "an Arrow table"),
    (b"\x93NUMPY", "a NumPy array"),
    (b"MATLAB 5.0 MAT", "a MATLAB file"),
    (b"MATLAB 7.3 MAT", "a MATLAB file"),
    (b"SIMPLE  =  ", "a FITS file"),
    (b"SQLite format 3\0", "an SQLite database"),
    (b"\x80\x04\x95", "a Python pickle"),
    (b"\x80\x05\x95", "a Python pickle"),
    (b"\xff\xfe\0\0", "in the UTF-32 encoding"),
    (b"\0\0\xfe\xff", "in the UTF-32 encoding"),
];

pub(crate) fn known_format(head: &[u8]) -> Option<&'static str> {
    SIGNATURES.iter().find(|(signature, _)| head.starts_with(signature)).map(|(_, name)| *name)
}

/// Whether over 2% of the bytes are control characters. Text from instruments has a few, and binary data has many.
pub(crate) fn looks_binary(head: &[u8]) -> bool {
    let controls = head.iter().filter(|byte| matches!(byte, 0..=6 | 14..=25 | 28..=31)).count();
    controls * 50 > head.len()
}
