//! Records as text for people. Each renderer returns a string that is safe to write to a terminal.

pub mod diff;
pub mod hit;
pub mod record;
pub mod stat;
