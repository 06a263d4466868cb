//! In a debug build, `ASSAY_UI_DIR` serves the UI from a folder, so that a change to it needs no Rust build.

use std::{borrow::Cow, fs, iter, path::PathBuf};

use tauri::{
    Assets, Context, Wry,
    utils::assets::{AssetKey, AssetsIter, CspHash},
};

struct Folder(PathBuf);

pub fn override_assets(mut context: Context<Wry>) -> Context<Wry> {
    if cfg!(debug_assertions)
        && let Some(folder) = std::env::var_os("ASSAY_UI_DIR")
    {
        context.set_assets(Box::new(Folder(folder.into())));
    }
    context
}

impl Assets<Wry> for Folder {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        let path = key.as_ref().trim_start_matches(['/', '\\']);
        if path.contains("..") {
            return None;
        }
        fs::read(self.0.join(path)).ok().map(Cow::Owned)
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(iter::empty())
    }

    fn csp_hashes(&self, _: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(iter::empty())
    }
}
