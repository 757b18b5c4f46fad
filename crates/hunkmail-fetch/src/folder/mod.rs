//! A mirror's folder on disk: what is noted about its files, the mail that is kept after the server
//! has removed it, and how a file is replaced so that a kill loses nothing.

pub mod files;
pub mod removed_mail;
pub mod state;
