//! Moves files over a connection, in pieces small enough that polls can run between them.

use std::{
    io::{self, SeekFrom},
    path::{Path, PathBuf},
};

use assay_protocol::{Error, Result};
use tokio::{
    fs::File,
    io::{AsyncReadExt, AsyncSeekExt, AsyncWriteExt},
};

use crate::{Connection, quoted};

const PIECE_BYTES: u64 = 4 << 20;
const BATCH_FILES: usize = 200;
/// A listing of this size is abandoned, and all the files that it names stay on the job's machine.
const LISTING_BYTES: usize = 4 << 20;

/// A file in a job's working folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct JobOutput {
    /// Relative, and made of plain names.
    pub path: String,
    pub size: u64,
    pub origin: OutputOrigin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OutputOrigin {
    Written,
    /// It is an input that the job has not changed.
    Staged,
    /// It lies behind a link that is not followed.
    Elsewhere,
}

impl Connection {
    /// Sends the archive, resuming where an earlier attempt ended. It calls `should_continue` between pieces, and returns false
    /// if that stops it.
    pub async fn upload(&self, archive: &Path, folder: &str, should_continue: impl Fn() -> bool) -> Result<bool> {
        let read_failed = |error: io::Error| Error::invalid(format!("Its staged inputs could not be read: {error}."));
        let enter = format!("cd {} || exit", quoted(folder));
        let check = "if [ -e claim ]; then echo claimed; elif [ -f parcel.tar ]; then wc -c <parcel.tar; fi";
        let remote_state = self.run_for_text(&format!("{enter}; {check}")).await?;
        if remote_state.trim() == "claimed" {
            return Ok(true);
        }
        let mut file = File::open(archive).await.map_err(read_failed)?;
        let size = file.metadata().await.map_err(read_failed)?.len();
        for index in remote_state.trim().parse().unwrap_or(0) / PIECE_BYTES..size.div_ceil(PIECE_BYTES) {
            if !should_continue() {
                return Ok(false);
            }
            let mut piece = vec![0; PIECE_BYTES.min(size - index * PIECE_BYTES) as usize];
            file.seek(SeekFrom::Start(index * PIECE_BYTES)).await.map_err(read_failed)?;
            file.read_exact(&mut piece).await.map_err(read_failed)?;
            // By position, so that a piece that arrives twice does no harm.
            let write = format!("{enter}; dd of=parcel.tar bs={PIECE_BYTES} seek={index} conv=notrunc");
            self.run_for_bytes(&write, &piece).await?;
        }
        Ok(true)
    }

    /// The files that a path, a folder or a glob names. `None` if there are too many to list.
    pub async fn outputs(&self, folder: &str, pattern: &str) -> Result<Option<Vec<JobOutput>>> {
        let find = if pattern.contains("**") {
            // To `find`, a star matches slashes too.
            let [deep, flat] = ["*/", ""].map(|it| quoted(&format!("./{}", pattern.replace("**/", it))));
            format!("found . '(' -path {deep} -o -path {flat} ')'")
        } else {
            format!("outputs {}", quoted(pattern))
        };
        let script = format!("cd {}/work || exit; {find} | head -c {LISTING_BYTES}", quoted(folder));
        let listing = self.run_for_bytes(&script, &[]).await?;
        Ok((listing.len() < LISTING_BYTES).then(|| listing.split(|byte| *byte == 0).filter_map(output).collect()))
    }

    /// Writes each output to the local path that is paired with it. The caller chooses that path, never the remote
    /// machine.
    pub async fn download(&self, folder: &str, files: &[(JobOutput, PathBuf)]) -> Result<()> {
        let write_failed = |error: io::Error| Error::invalid(format!("A file could not be written here: {error}."));
        let mut pieces = files
            .iter()
            .flat_map(|(output, to)| {
                let offsets = (0..output.size.max(1)).step_by(PIECE_BYTES as usize);
                offsets.map(move |at| ((format!("work/{}", output.path), at, PIECE_BYTES.min(output.size - at)), to))
            })
            .collect::<Vec<_>>()
            .into_iter()
            .peekable();
        while pieces.peek().is_some() {
            let mut wanted = Vec::new();
            let mut targets = Vec::new();
            let mut bytes = 0;
            while let Some((piece, to)) = pieces.next_if(|_| bytes < PIECE_BYTES && wanted.len() < BATCH_FILES) {
                bytes += piece.2;
                wanted.push(piece);
                targets.push(to);
            }
            for ((content, (_, at, _)), to) in self.read(folder, &wanted).await?.iter().zip(&wanted).zip(targets) {
                let opened =
                    if *at == 0 { File::create(to).await } else { File::options().append(true).open(to).await };
                let mut file = opened.map_err(write_failed)?;
                file.write_all(content).await.map_err(write_failed)?;
                file.flush().await.map_err(write_failed)?;
            }
        }
        Ok(())
    }

    /// Each piece is a path below `folder`, an offset and a length.
    pub async fn read(&self, folder: &str, pieces: &[(String, u64, u64)]) -> Result<Vec<Vec<u8>>> {
        let command = |(path, at, length): &(String, u64, u64)| {
            let path = quoted(&format!("./{path}"));
            match (at / PIECE_BYTES, at % PIECE_BYTES) {
                _ if *length == 0 => String::new(),
                (0, 0) => format!("head -c {length} {path}\n"),
                // Not every `tail` seeks.
                (index, rest) => format!(
                    "dd if={path} bs={PIECE_BYTES} skip={index} count={} | tail -c +{} | head -c {length}\n",
                    (rest + length).div_ceil(PIECE_BYTES),
                    rest + 1
                ),
            }
        };
        let commands: String = pieces.iter().map(command).collect();
        let bytes =
            self.run_for_bytes(&format!("cd {} || exit\nexec 2>/dev/null\n{commands}:", quoted(folder)), &[]).await?;
        if bytes.len() as u64 != pieces.iter().map(|piece| piece.2).sum::<u64>() {
            return Err(Error::invalid("A file could not be read, or it changed meanwhile."));
        }
        let mut rest = &bytes[..];
        Ok(pieces.iter().map(|piece| rest.split_off(..piece.2 as usize).unwrap_or_default().to_vec()).collect())
    }
}

fn output(entry: &[u8]) -> Option<JobOutput> {
    let (size, rest) = str::from_utf8(entry).ok()?.split_once(' ')?;
    let (origin, path) = match rest.split_once(' ')? {
        ("new", path) => (OutputOrigin::Written, path),
        ("old", path) => (OutputOrigin::Staged, path),
        (_, path) => (OutputOrigin::Elsewhere, path),
    };
    let names: Vec<_> = path.strip_prefix("./")?.split('/').filter(|name| !["", "."].contains(name)).collect();
    let is_plain = !names.is_empty() && !names.contains(&"..");
    is_plain.then_some(JobOutput { path: names.join("/"), size: size.parse().ok()?, origin })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_listing_cannot_lead_out_of_the_folder() {
        assert_eq!(super::output(b"3 new ./a b//c").unwrap().path, "a b/c");
        for entry in ["3 new /etc/x", "3 new ./../x", "3 new ./a/../../x", "3 new ./", "-1 new ./x"] {
            assert_eq!(super::output(entry.as_bytes()), None, "{entry}");
        }
    }
}
