//! What the commands about jobs take.

use serde::Deserialize;
use ts_rs::TS;

use super::Secret;

params! {
    OnJob { session_id: String, job_id: String }
    ReadJobLog { session_id: String, job_id: String, offset: Option<u64> }
    OnCompute { name: String }
    AnswerLogin {
        request_id: String,
        /// Null gives up the connection.
        text: Option<Secret>,
    }
}
