//! Bounds what a request may cost, since anyone who reaches the site can ask for a regex over a
//! million records. `scheduler` gives each request a core and a deadline, and `timed_archive` keeps
//! its queries to that deadline.

pub mod scheduler;
pub mod timed_archive;
