//! Fetches uv or micromamba from its makers' release, and checks it against the SHA-256 published with it.

use std::{
    env::{self, consts},
    fs,
    io::{self, Cursor, Read},
    path::{Path, PathBuf},
    time::Duration,
};

use assay_http::Route;
use assay_protocol::{Error, Result};
use reqwest::Client;
use sha2::{Digest, Sha256};

use crate::sys;

const LARGEST_DOWNLOAD: usize = 200 << 20;
const LARGEST_PROGRAM: u64 = 500 << 20;

pub struct Release {
    pub program: &'static str,
    version: &'static str,
    downloads: &'static str,
    /// Stands in for `downloads`.
    mirror_variable: &'static str,
    /// The file for this computer, and that of its checksum.
    files: fn() -> Option<(String, String)>,
}

pub const UV: Release = Release {
    program: "uv",
    version: "0.13.7",
    downloads: "https://github.com/astral-sh/uv/releases/download",
    mirror_variable: "ASSAY_UV_MIRROR",
    files: || {
        let system = match consts::OS {
            "linux" => "unknown-linux-musl.tar.gz",
            "macos" => "apple-darwin.tar.gz",
            "windows" => "pc-windows-msvc.zip",
            _ => return None,
        };
        let file = format!("uv-{}-{system}", consts::ARCH);
        Some((file.clone(), file + ".sha256"))
    },
};

pub const MICROMAMBA: Release = Release {
    program: "micromamba",
    version: "2.9.0-0",
    downloads: "https://github.com/mamba-org/micromamba-releases/releases/download",
    mirror_variable: "ASSAY_MICROMAMBA_MIRROR",
    files: || {
        let platform = match (consts::OS, consts::ARCH) {
            ("linux", "x86_64") => "linux-64",
            ("linux", "aarch64") => "linux-aarch64",
            ("macos", "x86_64") => "osx-64",
            ("macos", "aarch64") => "osx-arm64",
            ("windows", _) => "win-64",
            _ => return None,
        };
        Some((format!("micromamba-{platform}"), format!("micromamba-{platform}.sha256")))
    },
};

impl Release {
    /// Where it is kept once fetched.
    pub fn place(&self, envs_dir: &Path) -> PathBuf {
        envs_dir.join(".tools").join(format!("{}-{}", self.program, self.version)).join(self.file_name())
    }

    pub async fn fetch(&self, envs_dir: &Path, progress: &(dyn Fn(&str) + Send + Sync)) -> Result<PathBuf> {
        let Self { program, version, mirror_variable, .. } = self;
        let failure = |cause: String| {
            Error::unavailable(format!(
                "Could not get {program} {version}: {cause}. Check the connection and the proxy, install {program} \
                 yourself, or set {mirror_variable} to a mirror of its releases."
            ))
        };
        let (file, checksum) = (self.files)().ok_or_else(|| failure("it has no release for this computer".into()))?;
        let mirror = env::var(mirror_variable).ok().filter(|mirror| !mirror.trim().is_empty());
        let folder = format!("{}/{version}", mirror.as_deref().unwrap_or(self.downloads).trim().trim_end_matches('/'));
        progress(&format!("Downloading {program} {version}"));
        let client = client(&folder).map_err(|error| failure(causes(error)))?;
        let published = get(&client, &folder, &checksum, &|_| {}).await.map_err(failure)?;
        let report = |megabytes| progress(&format!("Downloading {program} {version}: {megabytes} MB"));
        let bytes = get(&client, &folder, &file, &report).await.map_err(failure)?;
        let (place, name) = (self.place(envs_dir), self.file_name());
        let keep = move || {
            let expected = String::from_utf8_lossy(&published).split_whitespace().next().map(str::to_lowercase);
            if expected != Some(format!("{:x}", Sha256::digest(&bytes))) {
                return Err(format!("{file} does not match its SHA-256 checksum, and was thrown away"));
            }
            unpack(&file, &bytes, &name, &place).map_err(|error| format!("{file} could not be unpacked ({error})"))?;
            Ok(place)
        };
        tokio::task::spawn_blocking(keep).await.map_err(|error| failure(error.to_string()))?.map_err(failure)
    }

    fn file_name(&self) -> String {
        format!("{}{}", self.program, consts::EXE_SUFFIX)
    }
}

/// Even a mirror on this machine may send the download elsewhere.
fn client(address: &str) -> reqwest::Result<Client> {
    Route::Outside.client().https_only(address.starts_with("https:")).read_timeout(Duration::from_secs(60)).build()
}

async fn get(
    client: &Client,
    folder: &str,
    file: &str,
    on_megabytes: &(dyn Fn(usize) + Send + Sync),
) -> Result<Vec<u8>, String> {
    let failed = |error| format!("{file} could not be downloaded ({})", causes(error));
    let response = client.get(format!("{folder}/{file}")).send().await;
    let mut response = response.and_then(reqwest::Response::error_for_status).map_err(failed)?;
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        let before = bytes.len() >> 20;
        bytes.extend_from_slice(&chunk);
        if bytes.len() > LARGEST_DOWNLOAD {
            return Err(format!("{file} is larger than {} MiB", LARGEST_DOWNLOAD >> 20));
        }
        if bytes.len() >> 20 > before {
            on_megabytes(bytes.len() >> 20);
        }
    }
    Ok(bytes)
}

/// Without the address, which may hold a mirror's password.
fn causes(error: reqwest::Error) -> String {
    let error = error.without_url();
    let chain = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

/// Only the program is taken, so an archive's paths lead nowhere.
fn unpack(file: &str, bytes: &[u8], name: &str, place: &Path) -> io::Result<()> {
    if file.ends_with(".zip") {
        return save(zip::ZipArchive::new(Cursor::new(bytes))?.by_name(name)?, place);
    }
    if !file.ends_with(".tar.gz") {
        return save(bytes, place);
    }
    for entry in tar::Archive::new(flate2::read::GzDecoder::new(bytes)).entries()? {
        let entry = entry?;
        if entry.header().entry_type().is_file() && entry.path()?.ends_with(name) {
            return save(entry, place);
        }
    }
    Err(io::Error::other(format!("it has no {name}")))
}

fn save(program: impl Read, place: &Path) -> io::Result<()> {
    let folder = place.parent().unwrap_or(place);
    fs::create_dir_all(folder)?;
    let mut partial = tempfile::NamedTempFile::new_in(folder)?;
    if io::copy(&mut program.take(LARGEST_PROGRAM), &mut partial)? == LARGEST_PROGRAM {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    partial.as_file().sync_all()?;
    sys::make_executable(partial.path())?;
    Ok(partial.into_temp_path().persist(place)?)
}
