//! What the commands about jobs take.

use serde::Deserialize;
use ts_rs::TS;

use super::Secret;
use crate::{JobId, RequestId, SessionId};

params! {
    OnJob { session_id: SessionId, job_id: JobId }
    ReadJobLog { session_id: SessionId, job_id: JobId, offset: Option<u64> }
    OnCompute { name: String }
    AnswerLogin {
        request_id: RequestId,
        /// The answer. Null gives up the connection.
        text: Option<Secret>,
    }
}
