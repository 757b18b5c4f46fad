//! What programs fetch: the command line's JSON, and its patches, mail and files.

pub mod downloads;
pub mod json;
mod public_mail;
