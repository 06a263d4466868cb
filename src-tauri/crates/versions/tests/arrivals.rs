//! A job's outputs on their way into a workspace.

use std::fs;

use assay_protocol::{ArtifactSource, Provenance};
use assay_store::{Author, NewSession, Store};
use assay_versions::{Limits, RecordingContext, Tracker};

#[test]
fn outputs_get_their_lineage_and_destroy_nothing() {
    let [home, root, staging] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let root = root.path();
    let store = Store::open(home.path().to_owned()).unwrap();
    let session = NewSession { project_id: "default".into(), name: None, workspace: None };
    let id = &store.create_session(session).unwrap().id;
    let context = &RecordingContext {
        store: &store,
        session_id: id,
        created: &drop,
        is_linked: &|_| false,
        is_closing: &|| false,
        is_hidden: &|_| false,
    };
    let tracker = Tracker::new(root.to_owned(), Limits { file_bytes: 10, bytes: 1000, files: 100 });
    for (path, text) in
        [("in.txt", "staged"), ("out.txt", "old"), ("large.txt", "too large to keep"), ("plots", "file")]
    {
        fs::write(root.join(path), text).unwrap();
    }
    tracker.record_pending(context).unwrap();
    let staged = tracker.current_versions(context, &["in.txt".into()], None).unwrap();
    fs::write(root.join("in.txt"), "changed").unwrap();

    let files = ["out.txt", "large.txt", "plots/a.txt"]
        .map(|path| (staging.path().join(path.replace('/', "-")), path.to_owned()));
    files.iter().for_each(|(from, _)| fs::write(from, "new").unwrap());
    let provenance = Some(Provenance::Job { job_id: "job".into(), compute: "here".into(), name: "fit".into() });
    let author = Author { provenance: provenance.clone(), staged, ..ArtifactSource::Tool.into() };
    assert_eq!(
        tracker.import_files(context, &files, &author).unwrap(),
        ["out.txt", "large (2).txt", "plots (2)/a.txt"]
    );

    assert_eq!(fs::read_dir(staging.path()).unwrap().count(), 0);
    assert_eq!(fs::read_to_string(root.join("large.txt")).unwrap(), "too large to keep");
    let replaced = store.artifact(id, "out.txt", Some(1)).unwrap().sha256.unwrap();
    assert_eq!(fs::read_to_string(store.copy_path(&replaced)).unwrap(), "old");
    tracker.record_pending(context).unwrap();
    let lineage = store.lineage(id, "out.txt", None).unwrap();
    assert_eq!((lineage.artifact.version, lineage.artifact.provenance), (2, provenance));
    assert_eq!(lineage.inputs.iter().map(|it| (&*it.path, it.version)).collect::<Vec<_>>(), [("in.txt", 1)]);
    assert_eq!([1, 2].map(|version| store.lineage(id, "in.txt", Some(version)).unwrap().outputs.len()), [3, 0]);
}
