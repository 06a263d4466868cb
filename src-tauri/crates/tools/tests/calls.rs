//! Calls through the dispatcher, on a real folder.

#![allow(clippy::unwrap_used)]

use assay_protocol::Result;
use assay_tools::{Answer, Arguments, Context, Dispatcher, Door};
use assay_workspace::Workspace;
use serde_json::{Value, json};

async fn call(door: Door, tool: &str, positional: Value, named: Value) -> Result<Answer> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("long.txt"), "line\n".repeat(500)).unwrap();
    let arguments =
        Arguments { positional: positional.as_array().unwrap().clone(), ..Arguments::from_json(tool, named)? };
    Dispatcher::default()
        .call(tool, arguments, &Context { door, workspace: Workspace::new(folder.path().into()) })
        .await
}

#[tokio::test]
async fn a_cell_gets_a_whole_file_and_the_model_a_page() {
    let whole = call(Door::Cell, "read_file", json!(["long.txt", null]), json!({})).await.unwrap();
    assert_eq!(whole.text(), "line\n".repeat(500));
    let page = call(Door::Model, "read_file", json!([]), json!({"path": "long.txt"})).await.unwrap().text();
    assert_eq!(page.matches("line\n").count(), 200);
    assert!(page.contains("first_line=201"));
}

#[tokio::test]
async fn a_bad_call_names_its_fault() {
    let cases = [
        ("nothing", json!([]), json!({}), "no tool called"),
        ("list_dir", json!([]), json!({"path": 7}), "`path` is wrong"),
        ("list_dir", json!([]), json!({"folder": "."}), "unknown field"),
        ("list_dir", json!(["."]), json!({"path": "."}), "given twice"),
        ("list_dir", json!([".", "."]), json!({}), "given 2 arguments"),
        ("list_dir", json!([]), json!(["."]), "JSON object"),
        ("write_file", json!(["a.txt"]), json!({}), "missing field `content`"),
        ("finalize_response", json!([" ", ["done"]]), json!({}), "`summary`"),
        ("finalize_response", json!(["x".repeat(4001), ["done"]]), json!({}), "4001"),
        ("finalize_response", json!(["Done", []]), json!({}), "`completion_bullets`"),
        ("finalize_response", json!(["Done", ["a"]]), json!({"metrics": {"n": "3"}}), "not a number"),
    ];
    for (tool, positional, named, cause) in cases {
        let message = call(Door::Cell, tool, positional, named).await.unwrap_err().message;
        assert!(message.contains(cause), "{tool}: {message}");
    }
}

#[tokio::test]
async fn the_completion_is_the_arguments_as_given() {
    let given = json!({"summary": "数".repeat(4000), "completion_bullets": ["done"], "metrics": {"n": 3, "mean": 0.5}});
    let answer = call(Door::Model, "finalize_response", json!([]), given.clone()).await.unwrap();
    let (completion, markdown) = answer.completes.unwrap();
    assert_eq!(completion.output, given);
    assert!(markdown.ends_with("- n: 3\n- mean: 0.5"));
}

#[test]
fn the_schema_of_finalize_response_is_closed() {
    let dispatcher = Dispatcher::default();
    let schema = &dispatcher.listed().find(|tool| tool.name == "finalize_response").unwrap().parameters;
    assert_eq!(schema["additionalProperties"], false);
    assert_eq!(schema["required"], json!(["summary", "completion_bullets"]));
    assert_eq!(schema["properties"]["findings"]["type"], "array");
}
