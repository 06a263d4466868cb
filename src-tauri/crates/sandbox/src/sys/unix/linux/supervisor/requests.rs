//! Reads a system call's arguments, and reduces the many calls that take a path to a few operations.

use std::{ffi::OsString, io};

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_SYMLINK_FOLLOW, AT_SYMLINK_NOFOLLOW, c_long};
use rustix::fs::{Timespec, Timestamps};

use super::notifications::Call;

/// A path as the caller gave it. If it is empty, the descriptor itself is meant.
pub struct Name {
    /// What a relative path starts from.
    pub descriptor: i32,
    pub path: OsString,
    pub follows_link: bool,
}

pub enum Request {
    Open { name: Name, flags: i32, mode: u32 },
    Run { name: Name },
    MakeFolder { name: Name, mode: u32 },
    MakeSymlink { name: Name, target: OsString },
    Remove { name: Name, flags: u32 },
    Rename { from: Name, to: Name, flags: u32 },
    Link { from: Name, to: Name },
    Set { name: Name, attribute: Attribute },
}

/// A property of a file whose changes Landlock does not govern, or not in every version.
pub enum Attribute {
    Length(i64),
    Mode(u32),
    Owner { user: u32, group: u32 },
    Times(Timestamps),
    Extended { key: OsString, value: Option<Vec<u8>>, flags: u32 },
}

type Decoder = fn(&Call) -> io::Result<Request>;

/// The calls that Landlock would still check if they were continued.
const GOVERNED: &[(c_long, Decoder)] = &[
    (libc::SYS_openat, |call| open(at(call, 0)?, int(call, 2), int(call, 3))),
    (libc::SYS_execve, |call| Ok(Request::Run { name: plain(call, 0)?.following(true) })),
    (libc::SYS_mkdirat, |call| Ok(Request::MakeFolder { name: at(call, 0)?, mode: int(call, 2) as u32 })),
    (libc::SYS_symlinkat, |call| Ok(Request::MakeSymlink { name: at(call, 1)?, target: text(call, 0)? })),
    (libc::SYS_unlinkat, |call| Ok(Request::Remove { name: at(call, 0)?, flags: int(call, 2) as u32 })),
    (RENAME_AT, |call| Ok(Request::Rename { from: at(call, 0)?, to: at(call, 2)?, flags: 0 })),
    (libc::SYS_renameat2, |call| {
        Ok(Request::Rename { from: at(call, 0)?, to: at(call, 2)?, flags: int(call, 4) as u32 })
    }),
    (libc::SYS_linkat, |call| {
        let from = at(call, 0)?.following(int(call, 4) & AT_SYMLINK_FOLLOW != 0);
        Ok(Request::Link { from, to: at(call, 2)? })
    }),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, |call| open(plain(call, 0)?, int(call, 1), int(call, 2))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_creat, |call| open(plain(call, 0)?, libc::O_CREAT | libc::O_WRONLY | libc::O_TRUNC, int(call, 1))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_mkdir, |call| Ok(Request::MakeFolder { name: plain(call, 0)?, mode: int(call, 1) as u32 })),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_symlink, |call| Ok(Request::MakeSymlink { name: plain(call, 1)?, target: text(call, 0)? })),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_unlink, |call| Ok(Request::Remove { name: plain(call, 0)?, flags: 0 })),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rmdir, |call| Ok(Request::Remove { name: plain(call, 0)?, flags: libc::AT_REMOVEDIR as u32 })),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rename, |call| Ok(Request::Rename { from: plain(call, 0)?, to: plain(call, 1)?, flags: 0 })),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_link, |call| Ok(Request::Link { from: plain(call, 0)?, to: plain(call, 1)? })),
];

/// The calls that set an [`Attribute`]. They are never continued.
const UNGOVERNED: &[(c_long, Decoder)] = &[
    (libc::SYS_truncate, |call| set(plain(call, 0)?.following(true), Attribute::Length(call.arguments[1] as i64))),
    (libc::SYS_fchmod, |call| set(open_file(call), mode(call, 1))),
    (libc::SYS_fchmodat, |call| set(at(call, 0)?.following(true), mode(call, 2))),
    (libc::SYS_fchown, |call| set(open_file(call), owner(call, 1))),
    (libc::SYS_fchownat, |call| set(with_flags(call, int(call, 4))?, owner(call, 2))),
    (libc::SYS_utimensat, |call| set(with_flags(call, int(call, 3))?, times(call, 2, Some(1))?)),
    (libc::SYS_setxattr, |call| set(plain(call, 0)?.following(true), extended(call, true)?)),
    (libc::SYS_lsetxattr, |call| set(plain(call, 0)?, extended(call, true)?)),
    (libc::SYS_fsetxattr, |call| set(open_file(call), extended(call, true)?)),
    (libc::SYS_removexattr, |call| set(plain(call, 0)?.following(true), extended(call, false)?)),
    (libc::SYS_lremovexattr, |call| set(plain(call, 0)?, extended(call, false)?)),
    (libc::SYS_fremovexattr, |call| set(open_file(call), extended(call, false)?)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chmod, |call| set(plain(call, 0)?.following(true), mode(call, 1))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chown, |call| set(plain(call, 0)?.following(true), owner(call, 1))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_lchown, |call| set(plain(call, 0)?, owner(call, 1))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_utime, |call| set(plain(call, 0)?.following(true), times(call, 1, None)?)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_utimes, |call| set(plain(call, 0)?.following(true), times(call, 1, Some(1000))?)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_futimesat, |call| set(with_flags(call, 0)?, times(call, 2, Some(1000))?)),
];

const RENAME_AT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };
const MAX_XATTR_BYTES: u64 = 64 << 10;

/// The calls that the filter must hand over.
pub fn numbers() -> impl Iterator<Item = c_long> {
    GOVERNED.iter().chain(UNGOVERNED).map(|(number, _)| *number)
}

pub fn is_governed_by_landlock(call: &Call) -> bool {
    GOVERNED.iter().any(|(number, _)| *number == call.number)
}

pub fn decode(call: &Call) -> io::Result<Request> {
    let mut all = GOVERNED.iter().chain(UNGOVERNED);
    let (_, decoder) = all.find(|(number, _)| *number == call.number).ok_or(io::ErrorKind::Unsupported)?;
    decoder(call)
}

impl Name {
    fn following(self, follows_link: bool) -> Self {
        Self { follows_link, ..self }
    }
}

fn int(call: &Call, position: usize) -> i32 {
    call.arguments[position] as i32
}

fn text(call: &Call, position: usize) -> io::Result<OsString> {
    call.text(call.arguments[position])
}

fn plain(call: &Call, position: usize) -> io::Result<Name> {
    match text(call, position)? {
        path if path.is_empty() => Err(io::Error::from_raw_os_error(libc::ENOENT)),
        path => Ok(Name { descriptor: AT_FDCWD, path, follows_link: false }),
    }
}

/// A descriptor at `position`, and a path after it.
fn at(call: &Call, position: usize) -> io::Result<Name> {
    Ok(Name { descriptor: int(call, position), ..plain(call, position + 1)? })
}

fn open_file(call: &Call) -> Name {
    Name { descriptor: int(call, 0), path: OsString::new(), follows_link: false }
}

fn with_flags(call: &Call, flags: i32) -> io::Result<Name> {
    if call.arguments[1] == 0 || (flags & AT_EMPTY_PATH != 0 && text(call, 1)?.is_empty()) {
        return Ok(open_file(call));
    }
    Ok(at(call, 0)?.following(flags & AT_SYMLINK_NOFOLLOW == 0))
}

fn open(name: Name, flags: i32, mode: i32) -> io::Result<Request> {
    let is_exclusive = flags & libc::O_CREAT != 0 && flags & libc::O_EXCL != 0;
    let name = name.following(flags & libc::O_NOFOLLOW == 0 && !is_exclusive);
    Ok(Request::Open { name, flags, mode: mode as u32 })
}

fn set(name: Name, attribute: Attribute) -> io::Result<Request> {
    Ok(Request::Set { name, attribute })
}

fn mode(call: &Call, position: usize) -> Attribute {
    Attribute::Mode(int(call, position) as u32)
}

fn owner(call: &Call, position: usize) -> Attribute {
    Attribute::Owner { user: int(call, position) as u32, group: int(call, position + 1) as u32 }
}

/// Two times, each of seconds and then, if `nanoseconds_per_unit` is given, a fraction in such units.
fn times(call: &Call, position: usize, nanoseconds_per_unit: Option<i64>) -> io::Result<Attribute> {
    let address = call.arguments[position];
    let read = |offset: u64| -> io::Result<i64> {
        let bytes = call.bytes(address.wrapping_add(8 * offset), 8)?;
        Ok(i64::from_ne_bytes(bytes.try_into().map_err(|_| io::ErrorKind::UnexpectedEof)?))
    };
    let time = |index: u64| -> io::Result<Timespec> {
        Ok(match nanoseconds_per_unit {
            _ if address == 0 => Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW },
            None => Timespec { tv_sec: read(index)?, tv_nsec: 0 },
            Some(unit) => Timespec { tv_sec: read(2 * index)?, tv_nsec: read(2 * index + 1)?.saturating_mul(unit) },
        })
    };
    Ok(Attribute::Times(Timestamps { last_access: time(0)?, last_modification: time(1)? }))
}

fn extended(call: &Call, has_value: bool) -> io::Result<Attribute> {
    let [_, _, address, size, flags, _] = call.arguments;
    if has_value && size > MAX_XATTR_BYTES {
        return Err(io::Error::from_raw_os_error(libc::E2BIG));
    }
    let value = has_value.then(|| call.bytes(address, size as usize)).transpose()?;
    Ok(Attribute::Extended { key: text(call, 1)?, value, flags: flags as u32 })
}
