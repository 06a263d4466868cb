//! What the window adds to isolate a cell's HTML. The frame's page and its policy are in the `server` crate.

/// A scheme of its own, because a `srcdoc` frame would inherit the app's policy, which blocks inline scripts.
pub const SCHEME: &str = "out";

/// For web views in which the frame's headers cannot stop WebRTC. It runs first in every frame, however that was made.
pub const REMOVE_WEBRTC: &str = include_str!("../../ui/src/features/outputs/removeWebRtc.js");
