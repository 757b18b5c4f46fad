//! The pieces that pages are made of. Their markup is in `templates/parts.html`.

pub mod blame_comments;
pub mod chart;
pub mod comments;
pub mod diff;
pub mod hit;
pub mod links;
pub mod long_lines;
pub mod markup;
pub mod outline;
pub mod pager;
pub mod prose;
pub mod relations;
pub mod trailer;
pub mod words;
