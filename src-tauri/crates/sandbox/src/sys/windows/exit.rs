//! Says in words how a worker ended.

use std::{fmt, process::ExitStatus};

#[derive(Debug, Clone, Copy)]
pub struct Exit(pub Option<ExitStatus>);

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0.and_then(|status| status.code()).map(i32::cast_unsigned) {
            Some(0xC000_0005) => "it crashed with an access violation, most likely in a compiled package",
            Some(0xC000_0017 | 0xC000_012D) => "the computer ran out of memory",
            Some(0xC000_001D) => "it crashed, most likely in a package built for another processor",
            Some(0xC000_00FD) => "it crashed with a stack overflow",
            Some(0xC000_0135) => "a DLL that it needs is missing",
            Some(code @ 0xC000_0000..=0xCFFF_FFFF) => return write!(f, "it crashed with code {code:#X}"),
            Some(code) => return write!(f, "it exited with code {}", code.cast_signed()),
            None => "it ended for an unknown reason",
        })
    }
}
