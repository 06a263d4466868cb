//! Replacing real files, by path and inside a confined folder.

#![cfg(test)]

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use assay_atomic::{Draft, Durability::Synced, FileKind};
use cap_std::{ambient_authority, fs::Dir};

type Fill = fn(&mut File) -> io::Result<()>;
type Writer = fn(&Path, &str, FileKind, Fill) -> io::Result<()>;

const WRITERS: [Writer; 2] = [by_path, confined];

fn by_path(folder: &Path, name: &str, kind: FileKind, fill: Fill) -> io::Result<()> {
    assay_atomic::write(&folder.join(name), kind, Synced, fill)
}

fn confined(folder: &Path, name: &str, kind: FileKind, fill: Fill) -> io::Result<()> {
    let root = Dir::open_ambient_dir(folder, ambient_authority())?;
    assay_atomic::write_inside(&root, Path::new(name), kind, Synced, fill)
}

fn write_new(file: &mut File) -> io::Result<()> {
    file.write_all(b"new")
}

fn fail_halfway(file: &mut File) -> io::Result<()> {
    file.write_all(b"ne")?;
    Err(io::ErrorKind::StorageFull.into())
}

#[test]
fn a_file_is_replaced_whole_or_not_at_all() {
    for write in WRITERS {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        fs::write(&path, "old").unwrap();
        let error = write(folder.path(), "a", FileKind::Document, fail_halfway).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::StorageFull);
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        write(folder.path(), "a", FileKind::Document, write_new).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn a_new_file_takes_the_first_free_name() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["a", "b"].map(|name| folder.path().join(name));
    fs::write(&paths[0], "old").unwrap();
    let create = || Draft::new(&paths[0], FileKind::Ordinary, Synced).unwrap().create_new(paths.clone());
    assert_eq!(create().unwrap(), paths[1]);
    assert_eq!(create().unwrap_err().kind(), io::ErrorKind::AlreadyExists);
    assert_eq!(fs::read_to_string(&paths[0]).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn each_kind_gets_its_permissions() {
        for write in WRITERS {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("a");
            let mode = || path.metadata().unwrap().permissions().mode() & 0o777;
            fs::write(&path, "old").unwrap();
            let default_mode = mode();
            let mode_after = |old_mode, kind| {
                fs::set_permissions(&path, fs::Permissions::from_mode(old_mode)).unwrap();
                write(folder.path(), "a", kind, write_new).map(|()| mode()).map_err(|error| error.kind())
            };
            assert_eq!(mode_after(0o444, FileKind::Private), Ok(0o600));
            assert_eq!(mode_after(0o400, FileKind::Ordinary), Ok(default_mode));
            assert_eq!(mode_after(0o600, FileKind::Program).map(|mode| mode & 0o700), Ok(0o700));
            assert_eq!(mode_after(0o775, FileKind::Document), Ok(0o775));
            assert_eq!(mode_after(0o644, FileKind::Settings), Ok(0o600));
            assert_eq!(mode_after(0o444, FileKind::Document), Err(io::ErrorKind::PermissionDenied));
            assert_eq!(mode_after(0o444, FileKind::Settings), Err(io::ErrorKind::PermissionDenied));
        }
    }

    #[test]
    fn only_settings_are_written_through_a_link() {
        let folder = tempfile::tempdir().unwrap();
        let real = folder.path().join("real");
        fs::write(&real, "old").unwrap();
        for (name, kind, expected) in [("a", FileKind::Document, "old"), ("b", FileKind::Settings, "new")] {
            symlink(&real, folder.path().join(name)).unwrap();
            by_path(folder.path(), name, kind, write_new).unwrap();
            assert_eq!(fs::read_to_string(&real).unwrap(), expected);
        }
    }

    #[test]
    fn a_confined_write_does_not_follow_a_link_out() {
        let root = tempfile::tempdir().unwrap();
        let outside = tempfile::tempdir().unwrap();
        symlink(outside.path(), root.path().join("out")).unwrap();
        assert!(confined(root.path(), "out/a", FileKind::Ordinary, write_new).is_err());
        assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 0);
    }
}
