"""Notebooks, reports and packages, in and out of the window."""

import json
from pathlib import Path

import pytest

from harness.desktop_window import DesktopWindow
from harness.window import Key, Window


def export(window: Window, label: str, path: Path) -> None:
    window.button("Export").click()
    with window.saving(path):
        window.click(".menu-item", label)
    window.find(".export-outcome .success", path.suffix)


@pytest.mark.native
def test_a_dropped_notebook_opens_in_place_and_does_not_run(window: DesktopWindow, tmp_path: Path) -> None:
    output = {"output_type": "stream", "name": "stdout", "text": "as it was saved"}
    code = "print(open('rate.txt').read())"
    cell = {"cell_type": "code", "source": code, "metadata": {}, "execution_count": 1, "outputs": [output]}
    notebook = tmp_path / "lab" / "kinetics.ipynb"
    notebook.parent.mkdir()
    notebook.with_name("rate.txt").write_text("4.25 per second")
    notebook.write_text(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}))
    window.find(".welcome")
    with window.dragging(notebook):
        window.find(".drop-target", "Open the notebook")
    window.front_tab("kinetics.ipynb")
    window.find(".entry .stream", "as it was saved")
    window.find(".kernel.python", "Not started")

    window.find(".files .file", "rate.txt")
    window.button("Run all").click()
    window.find(".entry[data-status=ok] .stream", "4.25 per second")


def test_a_picked_notebook_opens_and_a_damaged_package_is_refused(window: Window, tmp_path: Path) -> None:
    (tmp_path / "growth.Rmd").write_text("# Growth\n\n```{r}\nsummary(cars)\n```\n")
    (tmp_path / "broken.assay").write_text("not a package")
    window.button("Open").click()
    with window.picking(tmp_path / "growth.Rmd"):
        window.click(".menu-item", "Open a notebook")
    window.find(".entry", "summary(cars)")
    window.drop(tmp_path / "broken.assay")
    window.find(".notices .callout", "broken.assay")
    assert len(window.find_all(".session-row")) == 1


def test_a_session_is_exported_in_each_form_and_its_package_opens(window: Window, tmp_path: Path) -> None:
    code = "import pathlib; [pathlib.Path(n).write_text('4.2') for n in ('ki.txt', 'private.txt')]; print(617 * 2)"
    window.find(".prompt .cm-content").fill(code)
    window.keys(Key.SHIFT, Key.ENTER)
    window.find(".entry[data-status=ok]")
    for label, name in [("Report as HTML", "out.html"), ("Report as Markdown", "out.md"), ("Notebook", "out.ipynb")]:
        export(window, label, tmp_path / name)
        assert "1234" in (tmp_path / name).read_text()

    window.button("Export").click()
    window.click(".menu-item", "Session package")
    window.find(".package-files", "ki.txt")
    window.click(".package-files label", "private.txt")
    window.find(".package-contents", "and 1 file.")
    with window.saving(tmp_path / "out.assay"):
        window.button("Save package…").click()
    window.find(".export-outcome", "Left out at your request: private.txt")
    window.drop(tmp_path / "out.assay")
    window.wait(lambda: len(window.find_all(".session-row")) == 2, "a second session")
    window.gone(".export-outcome")
    window.find(".entry .stream", "1234")
    window.find(".files .file", "ki.txt")
    assert not window.find_all(".files .file", "private.txt")


@pytest.mark.native
def test_an_export_over_a_file_that_was_changed_asks_first(window: DesktopWindow, tmp_path: Path) -> None:
    window.find(".prompt .cm-content").fill("print(617 * 2)")
    window.keys(Key.SHIFT, Key.ENTER)
    window.find(".entry[data-status=ok]")
    report = tmp_path / "out.md"
    export(window, "Report as Markdown", report)
    report.write_text("An hour of writing")
    window.button("Export").click()
    with window.saving(report):
        window.click(".menu-item", "Report as Markdown")
    window.find("dialog.confirm", "has changed")
    assert report.read_text() == "An hour of writing"
    window.button("Overwrite").click()
    window.find(".export-outcome", "is kept as")
    assert "1234" in report.read_text()
