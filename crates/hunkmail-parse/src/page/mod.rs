//! Saved web pages, as HTML or as text: everything that is undone before a dialect sees one.
//!
//! [`frame`] takes the archiver's heading and menus off each mail, and [`mend`] gives the text back
//! the layout that a browser or a text extractor took from it. No dialect knows of either.

pub mod article;
pub mod cut;
pub mod frame;
mod header_block;
mod heading;
mod hyperkitty;
mod labels;
mod layout;
mod line_breaks;
mod lore_thread;
mod markers;
pub mod mend;
mod menu;
mod pattern;
pub mod pipermail;
mod table;
