"""The window after a damaged store."""

import json
import shutil

from harness.store import first_backup, query


def test_the_last_backup_is_offered_and_brings_the_sessions_back(launch, open_window, home):
    session = launch().create()
    session.call("rename_session", name="Melting points")
    session.call("insert_cell", code="before_the_damage = 1")
    draft = json.dumps({"question": "Is it pure?"})
    session.app.call("save_window_state", name=f"sessions/{session.id}/drafts/{session.id}", value=draft)
    session.app.quit()
    # The first app's backup is made by the clock, so it may lack some of the above.
    shutil.rmtree(home / "store/backups", ignore_errors=True)
    app = launch()
    first_backup(home)
    app.quit()
    query(home / "store/assay.db", "PRAGMA wal_checkpoint(TRUNCATE)")
    (home / "store/assay.db").write_bytes(b"garbage" * 1000)

    window = open_window(notebook=False)
    window.find("dialog[open]", "A backup from")
    assert "Melting points" not in window.text
    window.button("Restore the backup").click()
    window.gone("dialog[open]")
    window.shows("Melting points")
    window.show("Notebook")
    window.shows("before_the_damage")
    assert window.find(".composer textarea").prop("value") == "Is it pure?"
