//! The data folder. A test binary of its own, because it sets the environment.

use std::{env, fs};

use assay_settings::data_folder;

#[test]
fn it_is_absolute_created_and_private() {
    let root = tempfile::tempdir().unwrap();
    env::set_current_dir(root.path()).unwrap();
    // SAFETY: this is the binary's only test, so no other thread reads the environment.
    unsafe { env::set_var("ASSAY_HOME", "new/home") };

    let folder = data_folder().unwrap();
    assert!(folder.is_absolute() && root.path().join("new/home").is_dir());
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&folder.metadata().unwrap()) & 0o777, 0o700);

    fs::remove_dir(&folder).unwrap();
    fs::write(&folder, "").unwrap();
    let message = data_folder().unwrap_err().message;
    assert!(message.contains("is a file") && message.contains("ASSAY_HOME"), "{message}");
}
