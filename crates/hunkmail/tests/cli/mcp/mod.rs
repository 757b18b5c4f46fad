//! `hunkmail mcp`, spoken to in JSON-RPC as an assistant's client does.

mod answers;
mod client;
mod paging;
mod protocol;
