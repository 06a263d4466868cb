//! Frames to the worker. They are queued, so that a worker which does not read holds nothing else up.

use std::collections::VecDeque;

use assay_sandbox::Writer;
use serde_json::{Map, Value, json};
use tokio::io::AsyncWriteExt;

use super::FRAME_BYTES;

pub struct Outbox {
    pipe: Option<Writer>,
    queue: VecDeque<Vec<u8>>,
    /// How many bytes of the first frame have been written.
    written: usize,
}

pub fn execute_frame(code: &str, revision: u64) -> Vec<u8> {
    line(&json!({"type": "execute", "code": code, "revision": revision}))
}

fn line(frame: &Value) -> Vec<u8> {
    // Writing a `Value` to memory cannot fail.
    let mut line = serde_json::to_vec(frame).unwrap_or_default();
    line.push(b'\n');
    line
}

impl Outbox {
    pub fn new(pipe: Writer) -> Self {
        Self { pipe: Some(pipe), queue: VecDeque::new(), written: 0 }
    }

    pub fn send(&mut self, frame: Vec<u8>) {
        self.queue.push_back(frame);
    }

    pub fn answer(&mut self, id: u64, answer: Result<Value, String>) {
        let mut frame = json!({"type": "answer", "id": id});
        match answer {
            Ok(result) => frame["result"] = result,
            Err(error) => frame["error"] = error.into(),
        }
        match line(&frame) {
            frame if frame.len() <= FRAME_BYTES => self.send(frame),
            _ => self.answer(id, Err("The result is over the limit of 256 MiB. Pass it through a file.".into())),
        }
    }

    pub fn prepare(&mut self, code: &str) {
        self.send(line(&json!({"type": "prepare", "code": code})));
    }

    pub fn query(&mut self, id: u64, mut query: Map<String, Value>) {
        query.extend([("type".into(), "query".into()), ("id".into(), id.into())]);
        self.send(line(&Value::Object(query)));
    }

    /// Cancel-safe. Never resolves while there is nothing to write.
    pub async fn write_some(&mut self) {
        let (Some(pipe), Some(frame)) = (&mut self.pipe, self.queue.front()) else {
            return std::future::pending().await;
        };
        match pipe.write(&frame[self.written..]).await {
            // The worker is exiting, and its exit status will give the cause.
            Ok(0) | Err(_) => self.close(),
            Ok(count) if self.written + count < frame.len() => self.written += count,
            Ok(_) => {
                self.queue.pop_front();
                self.written = 0;
            }
        }
    }

    /// Closes the worker's input, which makes it exit.
    pub fn close(&mut self) {
        self.pipe = None;
    }
}
