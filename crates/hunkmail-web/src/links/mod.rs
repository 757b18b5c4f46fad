//! The site's own addresses: how a page writes its links, and how their parameters are read back.
//! All state is in the address, since the site has no scripts and reads no cookies.

pub mod frame;
pub mod parameters;
pub mod site_url;
