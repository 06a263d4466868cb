//! The messages that wait for one client. A client that falls far behind loses events, and is told so.

use std::{collections::VecDeque, sync::Arc};

use assay_protocol::limits::MIB;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::broadcast::{Sink, events_missed};

/// With more than this waiting, the events are replaced by one `events_missed`.
const EVENT_BYTES: usize = 32 * MIB;
/// Replies cannot be dropped, so a client that leaves more than this unread is disconnected.
const REPLY_BYTES: usize = 256 * MIB;

#[derive(Default)]
pub struct Outbox {
    queue: Mutex<Queue>,
    changed: Notify,
}

#[derive(Default)]
struct Queue {
    messages: VecDeque<Queued>,
    event_bytes: usize,
    reply_bytes: usize,
    is_closed: bool,
}

enum Queued {
    Event(Arc<str>),
    Reply(Arc<str>),
}

impl Outbox {
    /// `None` once it is closed and empty. It is safe to cancel. Only one task may wait at a time.
    pub async fn next(&self) -> Option<Arc<str>> {
        loop {
            {
                let mut queue = self.queue.lock();
                let message = queue.pop();
                if message.is_some() || queue.is_closed {
                    return message;
                }
            }
            self.changed.notified().await;
        }
    }

    /// Closes it, and drops what waits.
    pub fn discard(&self) {
        *self.queue.lock() = Queue { is_closed: true, ..Queue::default() };
        self.changed.notify_one();
    }
}

impl Queue {
    fn pop(&mut self) -> Option<Arc<str>> {
        match self.messages.pop_front()? {
            Queued::Event(message) => {
                self.event_bytes -= message.len();
                Some(message)
            }
            Queued::Reply(message) => {
                self.reply_bytes -= message.len();
                Some(message)
            }
        }
    }

    /// The notice goes ahead of the replies, since it stands for the events of their calls.
    fn drop_events(&mut self, last_seq: u64) {
        let notice = events_missed(last_seq);
        self.messages.retain(|queued| matches!(queued, Queued::Reply(_)));
        self.event_bytes = notice.len();
        self.messages.push_front(Queued::Event(notice));
    }
}

impl Sink for Outbox {
    fn event(&self, seq: u64, message: &Arc<str>) {
        let mut queue = self.queue.lock();
        if queue.is_closed {
            return;
        }
        if queue.event_bytes > EVENT_BYTES {
            tracing::info!(seq, "a client has fallen behind, and misses events");
            queue.drop_events(seq - 1);
        }
        queue.event_bytes += message.len();
        queue.messages.push_back(Queued::Event(message.clone()));
        self.changed.notify_one();
    }

    fn reply(&self, message: String) {
        let message = Arc::<str>::from(message);
        let mut queue = self.queue.lock();
        if queue.reply_bytes > REPLY_BYTES {
            drop(queue);
            tracing::warn!("disconnected a client that does not read its replies");
            self.discard();
        } else if !queue.is_closed {
            queue.reply_bytes += message.len();
            queue.messages.push_back(Queued::Reply(message));
            self.changed.notify_one();
        }
    }

    fn close(&self) {
        self.queue.lock().is_closed = true;
        self.changed.notify_one();
    }

    fn is_closed(&self) -> bool {
        self.queue.lock().is_closed
    }
}
