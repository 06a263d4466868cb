//! The seccomp filters. They are written out here because `seccompiler` cannot hand a call to another process.

use std::{
    io,
    os::fd::{FromRawFd, OwnedFd},
};

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter,
};

/// Audit numbers of the 64-bit little-endian processors whose layout the offsets below assume.
const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xC000_003E)
} else if cfg!(target_arch = "aarch64") {
    Some(0xC000_00B7)
} else {
    None
};
const X32_CALLS: u32 = 0x4000_0000;
const ALLOW: u32 = libc::SECCOMP_RET_ALLOW;
const DENY: u32 = libc::SECCOMP_RET_ERRNO | libc::EACCES as u32;
const NOT_IMPLEMENTED: u32 = libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32;
const NOTIFY_SUPERVISOR: u32 = libc::SECCOMP_RET_USER_NOTIF;
/// `openat2`, `fchmodat2`, `setxattrat`, `removexattrat` and `file_setattr`. Their callers fall back on older calls.
const NEWER_FILE_CALLS: [c_long; 5] = [437, 452, 463, 466, 469];
/// `FS_IOC_SETFLAGS` and `FS_IOC_FSSETXATTR`, which change a file that is open only for reading.
const FLAG_SETTERS: [i32; 2] = [0x4008_6602, 0x401c_5820];

type Code = Vec<sock_filter>;

fn step(code: u32, k: u32) -> Code {
    vec![sock_filter { code: code as u16, jt: 0, jf: 0, k }]
}

fn load(offset: u32) -> Code {
    step(BPF_LD | BPF_W | BPF_ABS, offset)
}

fn argument(index: u32) -> Code {
    load(16 + 8 * index)
}

fn answer(action: u32) -> Code {
    step(BPF_RET, action)
}

/// `then` must end in an answer.
fn when(test: u32, k: u32, then: Code) -> Code {
    [vec![sock_filter { code: (BPF_JMP | test) as u16, jt: 0, jf: then.len() as u8, k }], then].concat()
}

fn when_any(values: &[i32], then: &Code) -> Code {
    values.iter().flat_map(|&value| when(BPF_JEQ, value as u32, then.clone())).collect()
}

fn call(number: c_long, then: Code) -> Code {
    when(BPF_JEQ, number as u32, then)
}

/// The kernel's keyring holds logins, and io_uring would get round the rest of a filter.
fn program(architecture: u32, rest: Code) -> Code {
    let absent = [libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key, libc::SYS_io_uring_setup];
    let absent = absent.into_iter().flat_map(|number| call(number, answer(NOT_IMPLEMENTED))).collect();
    let skip_if_native = vec![sock_filter { code: (BPF_JMP | BPF_JEQ) as u16, jt: 1, jf: 0, k: architecture }];
    let native = [load(0), when(BPF_JGE, X32_CALLS, answer(NOT_IMPLEMENTED)), absent, rest, answer(ALLOW)].concat();
    [load(4), skip_if_native, answer(NOT_IMPLEMENTED), native].concat()
}

/// For a sandbox with its own network, which still shares a virtual machine's sockets to its host.
pub fn apply_basic() -> io::Result<()> {
    let Some(architecture) = ARCHITECTURE else { return Ok(()) };
    let socket = [argument(0), when_any(&[libc::AF_VSOCK], &answer(DENY)), answer(ALLOW)].concat();
    apply(&program(architecture, call(libc::SYS_socket, socket)), 0).map(drop)
}

/// Hands the calls that open or change a file, and those that connect, to the returned descriptor.
pub fn apply_supervised(has_own_network: bool) -> io::Result<OwnedFd> {
    let sockets = if has_own_network { sockets_in_own_network() } else { sockets_in_shared_network() };
    let rest = [files(), call(libc::SYS_connect, answer(NOTIFY_SUPERVISOR)), sockets].concat();
    let code = program(ARCHITECTURE.ok_or(io::ErrorKind::Unsupported)?, rest);
    // From Linux 5.19, a signal need not break off a call that the supervisor has begun to make.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
    let listener =
        apply(&code, flags | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| apply(&code, flags))?;
    // SAFETY: with that flag, the result is a new descriptor.
    Ok(unsafe { OwnedFd::from_raw_fd(listener as i32) })
}

fn files() -> Code {
    // Before version 3, Landlock lets a file be truncated by opening it for reading.
    let open = |flags| {
        let truncates_unchecked = [
            step(BPF_ALU | BPF_AND, (libc::O_ACCMODE | libc::O_TRUNC) as u32),
            when(BPF_JEQ, (libc::O_RDONLY | libc::O_TRUNC) as u32, answer(DENY)),
        ];
        let only_holds = when(BPF_JSET, libc::O_PATH as u32, answer(ALLOW));
        [argument(flags), only_holds, truncates_unchecked.concat(), answer(NOTIFY_SUPERVISOR)].concat()
    };
    let mut code = call(libc::SYS_openat, open(2));
    #[cfg(target_arch = "x86_64")]
    code.extend(call(libc::SYS_open, open(1)));
    code.extend(super::supervisor::file_calls().flat_map(|number| call(number, answer(NOTIFY_SUPERVISOR))));
    code.extend(NEWER_FILE_CALLS.into_iter().flat_map(|number| call(number, answer(NOT_IMPLEMENTED))));
    code.extend(call(libc::SYS_ioctl, [argument(1), when_any(&FLAG_SETTERS, &answer(DENY)), answer(ALLOW)].concat()));
    code
}

/// A Unix datagram socket can send to any path without connecting.
fn sockets_in_own_network() -> Code {
    let kinds = [libc::SOCK_STREAM, libc::SOCK_SEQPACKET];
    let unix = [argument(1), step(BPF_ALU | BPF_AND, 0xf), when_any(&kinds, &answer(ALLOW)), answer(DENY)].concat();
    let families = [when_any(&[libc::AF_VSOCK], &answer(DENY)), when_any(&[libc::AF_UNIX], &unix)].concat();
    let socket = [argument(0), families, answer(ALLOW)].concat();
    [call(libc::SYS_socket, socket.clone()), call(libc::SYS_socketpair, socket)].concat()
}

/// Leaves only sockets that must connect or listen before use.
fn sockets_in_shared_network() -> Code {
    let of_kind = |kinds: &[i32], then: Code| {
        [argument(1), step(BPF_ALU | BPF_AND, 0xf), when_any(kinds, &then), answer(DENY)].concat()
    };
    let tcp = [argument(2), when_any(&[0, libc::IPPROTO_TCP], &answer(ALLOW)), answer(DENY)].concat();
    let socket = [
        argument(0),
        when_any(&[libc::AF_UNIX], &of_kind(&[libc::SOCK_STREAM, libc::SOCK_SEQPACKET], answer(ALLOW))),
        when_any(&[libc::AF_INET, libc::AF_INET6], &of_kind(&[libc::SOCK_STREAM], tcp)),
        when_any(&[libc::AF_NETLINK], &answer(ALLOW)),
        answer(DENY),
    ]
    .concat();
    // With this flag, sending connects.
    let send =
        |flags| [argument(flags), when(BPF_JSET, libc::MSG_FASTOPEN as u32, answer(DENY)), answer(ALLOW)].concat();
    [
        call(libc::SYS_socket, socket.clone()),
        call(libc::SYS_socketpair, socket),
        call(libc::SYS_listen, answer(NOTIFY_SUPERVISOR)),
        call(libc::SYS_sendto, send(3)),
        call(libc::SYS_sendmsg, send(2)),
        call(libc::SYS_sendmmsg, send(3)),
    ]
    .concat()
}

fn apply(code: &[sock_filter], flags: libc::c_ulong) -> io::Result<c_long> {
    rustix::thread::set_no_new_privs(true)?;
    let program = libc::sock_fprog { len: code.len() as u16, filter: code.as_ptr().cast_mut() };
    // Older kernels would also turn off speculation, which slows numerical code.
    let flags = flags | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // SAFETY: the kernel copies the program, which outlives the call.
    match unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) } {
        -1 => Err(io::Error::last_os_error()),
        result => Ok(result),
    }
}
