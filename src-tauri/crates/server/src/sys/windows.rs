//! Named pipes that only this user can open, and only from this computer.

use std::{
    ffi::c_void,
    fs::{self, File},
    io, mem,
    os::windows::io::{AsRawHandle, FromRawHandle, IntoRawHandle, OwnedHandle},
    path::Path,
    ptr, slice,
    time::Duration,
};

use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions};
use windows_sys::Win32::{
    Foundation::{CloseHandle, ERROR_PIPE_BUSY, LocalFree},
    Security::{
        Authorization::{
            ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
        },
        GetTokenInformation, SECURITY_ATTRIBUTES, TOKEN_QUERY, TOKEN_USER, TokenUser,
    },
    System::{
        Console::{STD_OUTPUT_HANDLE, SetStdHandle},
        Threading::{GetCurrentProcess, OpenProcessToken},
    },
};

pub type Stream = NamedPipeClient;
pub type AcceptedStream = NamedPipeServer;

const BUSY_RETRY: Duration = Duration::from_millis(20);

pub struct Listener {
    name: String,
    /// The pipe's access rules, in the security descriptor language, as UTF-16 with a closing zero.
    access: Vec<u16>,
    /// The instance that the next client gets. One always exists, so no other program can take the name.
    waiting: NamedPipeServer,
}

impl Listener {
    pub fn bind(_folder: &Path, id: &str) -> io::Result<Self> {
        let name = pipe_name(id);
        // A protected list, which inherits nothing, with one entry: all rights for this user.
        let access: Vec<u16> = format!("D:P(A;;GA;;;{})", user_sid()?).encode_utf16().chain([0]).collect();
        let waiting = create_instance(&name, &access, true)?;
        Ok(Self { name, access, waiting })
    }

    pub async fn accept(&mut self) -> io::Result<AcceptedStream> {
        let connected = self.waiting.connect().await;
        let instance = mem::replace(&mut self.waiting, create_instance(&self.name, &self.access, false)?);
        connected.map(|()| instance)
    }
}

/// The pipe is busy from one client's arrival until the backend has made the next instance.
pub async fn connect(_folder: &Path, id: &str) -> io::Result<Stream> {
    loop {
        match ClientOptions::new().open(pipe_name(id)) {
            Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY as i32) => tokio::time::sleep(BUSY_RETRY).await,
            opened => return opened,
        }
    }
}

/// A pipe goes with its last handle.
pub fn remove_socket(_folder: &Path, _id: &str) {}

/// The folder holds only locks. The pipe has access rules of its own.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

/// An anonymous pipe has no writes that never wait.
pub fn nonblocking_stdout() -> Option<File> {
    None
}

/// Lets the reader see the end of the output while this process goes on.
pub fn close_stdout() {
    let Ok(null) = File::options().write(true).open("NUL") else { return };
    let stdout = io::stdout().lock();
    let old = stdout.as_raw_handle();
    // SAFETY: the new handle is never closed. The standard library asks for the handle at each write, and the lock
    // keeps writes out while the old one is closed.
    unsafe {
        if SetStdHandle(STD_OUTPUT_HANDLE, null.into_raw_handle()) != 0 && !old.is_null() {
            CloseHandle(old);
        }
    }
}

fn pipe_name(id: &str) -> String {
    format!(r"\\.\pipe\assay-{id}")
}

fn create_instance(name: &str, access: &[u16], is_first: bool) -> io::Result<NamedPipeServer> {
    let mut descriptor = ptr::null_mut();
    // SAFETY: `access` ends in a zero, and the size of the result is not asked for.
    check(unsafe {
        ConvertStringSecurityDescriptorToSecurityDescriptorW(
            access.as_ptr(),
            SDDL_REVISION_1,
            &mut descriptor,
            ptr::null_mut(),
        )
    })?;
    let descriptor = LocalMemory(descriptor);
    let mut attributes = SECURITY_ATTRIBUTES {
        nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
        lpSecurityDescriptor: descriptor.0,
        bInheritHandle: 0,
    };
    let mut options = ServerOptions::new();
    options.first_pipe_instance(is_first).reject_remote_clients(true);
    // SAFETY: the attributes and their descriptor are valid until the call returns.
    unsafe { options.create_with_security_attributes_raw(name, (&raw mut attributes).cast()) }
}

/// This process's user, such as `S-1-5-21-…`.
fn user_sid() -> io::Result<String> {
    let mut token = ptr::null_mut();
    // SAFETY: the current process's handle is always valid, and `token` can be written to.
    check(unsafe { OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token) })?;
    // SAFETY: the call has just opened this handle, and nothing else owns it.
    let token = unsafe { OwnedHandle::from_raw_handle(token) };

    // Room for a `TOKEN_USER` and the longest SID, of 68 bytes, aligned for the pointer in it.
    let mut buffer = [0_u64; 32];
    let size = size_of_val(&buffer) as u32;
    let mut used = 0;
    // SAFETY: the size is that of the buffer.
    check(unsafe {
        GetTokenInformation(token.as_raw_handle(), TokenUser, buffer.as_mut_ptr().cast(), size, &mut used)
    })?;

    let mut text = ptr::null_mut();
    // SAFETY: the buffer now starts with a `TOKEN_USER`, whose SID lies in the same buffer.
    check(unsafe { ConvertSidToStringSidW((*buffer.as_ptr().cast::<TOKEN_USER>()).User.Sid, &mut text) })?;
    let _memory = LocalMemory(text.cast());
    // SAFETY: `text` is a string that ends in a zero, and it is freed only when this function returns.
    let units = unsafe { slice::from_raw_parts(text, (0..).take_while(|&index| *text.add(index) != 0).count()) };
    Ok(String::from_utf16_lossy(units))
}

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Memory that the system allocated for us.
struct LocalMemory(*mut c_void);

impl Drop for LocalMemory {
    fn drop(&mut self) {
        // SAFETY: it came from a call whose result is freed with `LocalFree`, and this is its only owner.
        unsafe { LocalFree(self.0) };
    }
}

/// The system's heap already gives large blocks back when they are freed.
pub fn release_large_allocations() {}

/// Windows has no sandbox that could hide such a file.
pub fn stdout_file() -> Option<std::path::PathBuf> {
    None
}
