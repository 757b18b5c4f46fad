//! One mail may reach us many times: as it was delivered, through several lists, and from archives
//! that changed its text. This folder says which copies are the same, and what in one is in doubt.

pub mod altered;
pub mod identity;
pub mod likely;
mod twin;
